// Formats tensors, and keeps the output of statements on different threads apart.
#include "common/runtime/Print.h"

#include "common/runtime/Threads.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <mutex>
#include <string>
#include <utility>

namespace toy::runtime {

static thread_local std::string pending;

ScopedOutput::ScopedOutput(std::function<void(std::string_view)> write, std::function<void()> flush,
                           std::string path)
    : write(std::move(write)), flush(std::move(flush)), path(std::move(path)),
      previous(std::exchange(currentCall.output, this)) {}

ScopedOutput::~ScopedOutput() {
  pending.clear(); // An error may have cut a `print` short.
  currentCall.output = previous;
}

static void writePending() {
  std::string text = std::exchange(pending, {});
  std::scoped_lock lock(currentCall.output->mutex);
  currentCall.output->write(text);
}

void flushPrints() {
  if (currentCall.output)
    currentCall.output->flush();
}

void appendElement(std::string &text, double element) {
  if (std::isnan(element)) {
    text += "nan";
    return;
  }
  // The double nearest to 5e-7 is just below it, and so the largest that rounds to zeros.
  bool isTiny = element != 0 && std::abs(element) <= 5e-7;
  std::chars_format format = isTiny ? std::chars_format::scientific : std::chars_format::fixed;
  std::array<char, 320> digits; // The largest double has 309 digits before the point.
  text.append(digits.data(), std::to_chars(digits.begin(), digits.end(), element, format, 6).ptr);
}

/// A huge tensor goes out in pieces, so that its text is never all in memory.
static void limitPending() {
  constexpr size_t MaxPending = 1 << 20;
  if (pending.size() > MaxPending)
    writePending();
}

static void printElement(double element) {
  limitPending();
  appendElement(pending, element);
  pending += ' ';
}

/// Returns the element after the last one printed.
static const double *printAxes(const double *next, std::span<const int64_t> shape) {
  if (shape.empty()) {
    printElement(*next);
    return next + 1;
  }
  for (int64_t i = 0; i < shape.front(); ++i) {
    next = printAxes(next, shape.subspan(1));
    if (shape.size() > 1)
      pending += '\n';
  }
  return next;
}

void printText(std::string_view text) { pending += text; }

void printTensor(const double *elements, std::span<const int64_t> shape) {
  if (std::ranges::find(shape, 0) == shape.end())
    printAxes(elements, shape);
}

void printConverted(std::string_view conversion, std::span<const double> elements) {
  // A statement that fails leaves nothing behind for the next one.
  std::string before = std::exchange(pending, {});
  checkConvertible(conversion, elements);
  pending = std::move(before);
  for (const double &element : elements) {
    limitPending();
    if (&element != elements.data() && !conversion.ends_with('c'))
      pending += ' ';
    appendConverted(pending, conversion, element);
  }
}

void endPrintf() { writePending(); }

void endPrint() {
  if (!pending.ends_with('\n'))
    pending += '\n';
  writePending();
}

} // namespace toy::runtime
