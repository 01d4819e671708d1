// Formats located messages, and the shapes and numbers in them.
#include "common/runtime/Error.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>

namespace toy {

void fail(const std::string &message) { throw ProgramError(message); }

static bool continuesCharacter(char byte) { return (byte & 0xC0) == 0x80; }

static size_t startOfCharacter(std::string_view text, size_t offset) {
  while (offset > 0 && offset < text.size() && continuesCharacter(text[offset]))
    --offset;
  return offset;
}

/// The source line, and a caret under byte `offset`. A very long line is cut down around the caret.
static std::string formatExcerpt(std::string_view line, size_t offset) {
  constexpr size_t Reach = 120;
  offset = std::min(offset, line.size());
  size_t begin = startOfCharacter(line, offset > Reach ? offset - Reach : 0);
  size_t end = startOfCharacter(line, std::min(line.size(), offset + Reach));

  std::string text = begin > 0 ? "..." : "";
  std::string padding(text.size(), ' ');
  for (size_t i = begin; i < end; ++i) {
    // A control character would act on the terminal instead of showing.
    bool isControl = line[i] != '\t' && static_cast<unsigned char>(line[i]) < ' ';
    text += isControl ? '?' : line[i];
    if (i < offset && !continuesCharacter(line[i]))
      padding += line[i] == '\t' ? '\t' : ' ';
  }
  return text + (end < line.size() ? "...\n" : "\n") + padding + "^\n";
}

std::string formatMessage(const SourcePosition &position, std::string_view severity,
                          std::string_view message) {
  std::string text(position.file);
  bool hasLine = position.line > 0;
  if (hasLine)
    text += ":" + std::to_string(position.line) + ":" + std::to_string(position.column);
  text.append(": ").append(severity).append(": ").append(message).append("\n");
  bool hasExcerpt = hasLine && position.lineText.data();
  return hasExcerpt ? text + formatExcerpt(position.lineText, position.column - 1) : text;
}

void noteCalls(size_t count, const std::function<std::string(size_t)> &describe,
               const std::function<void(size_t, const std::string &)> &note) {
  constexpr size_t ShownAtEachEnd = 8;
  for (size_t i = 0; i < count; ++i) {
    if (i < ShownAtEachEnd || count - i <= ShownAtEachEnd || count == 2 * ShownAtEachEnd + 1)
      note(i, describe(i));
    else if (i == ShownAtEachEnd)
      note(i, std::to_string(count - 2 * ShownAtEachEnd) + " calls not shown");
  }
}

std::string formatSize(int64_t size) { return size == Dynamic ? "?" : std::to_string(size); }

std::string formatShape(std::span<const int64_t> shape, ElementType type) {
  std::string sizes;
  for (int64_t size : shape)
    sizes.append(sizes.empty() ? "" : ", ").append(formatSize(size));
  return (type == ElementType::F64 ? "" : getInfo(type).name) + ("<" + sizes + ">");
}

std::string formatNumber(double number) {
  if (std::isnan(number))
    return "nan";
  bool isPlainInteger = number == std::floor(number) && std::abs(number) < 1e15;
  if (isPlainInteger)
    return (number == 0 && std::signbit(number) ? "-" : "") + std::to_string(int64_t(number));
  std::array<char, 32> digits{};
  return {digits.data(), std::to_chars(digits.begin(), digits.end(), number).ptr};
}

} // namespace toy
