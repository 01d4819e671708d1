// Formats tensors, and keeps the output of statements on different threads apart.
#include "common/runtime/Print.h"

#include <array>
#include <charconv>
#include <cmath>
#include <mutex>
#include <string>
#include <utility>

namespace toy::runtime {

static OutputSink currentSink;
static std::mutex sinkMutex;
static thread_local std::string pending;

ScopedOutput::ScopedOutput(OutputSink sink)
    : previous(std::exchange(currentSink, std::move(sink))) {}

ScopedOutput::~ScopedOutput() { currentSink = std::move(previous); }

static void writePending() {
  std::string text = std::exchange(pending, {});
  std::scoped_lock lock(sinkMutex);
  currentSink(text);
}

static void printElement(double element) {
  // A huge tensor goes out in pieces, so that its text is never all in memory.
  constexpr size_t MaxPending = 1 << 20;
  if (pending.size() > MaxPending)
    writePending();
  if (std::isnan(element)) {
    pending += "nan ";
    return;
  }
  std::array<char, 320> digits; // The largest double has 309 digits before the point.
  char *end = std::to_chars(digits.begin(), digits.end(), element, std::chars_format::fixed, 6).ptr;
  pending.append(digits.data(), end).push_back(' ');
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
  printAxes(elements, shape);
}

void endPrint() {
  if (!pending.ends_with('\n'))
    pending += '\n';
  writePending();
}

} // namespace toy::runtime
