// Toy's `print`. One statement is any number of printText and printTensor calls, then endPrint.
#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <string_view>

namespace toy::runtime {

void printText(std::string_view text);
void printTensor(const double *elements, std::span<const int64_t> shape);
/// Ends the line if it is open, and writes the statement's output in one piece.
void endPrint();

using OutputSink = std::function<void(std::string_view)>;

/// While it lives, what programs print goes to `sink`.
class ScopedOutput {
public:
  explicit ScopedOutput(OutputSink sink);
  ScopedOutput(const ScopedOutput &) = delete;
  ScopedOutput &operator=(const ScopedOutput &) = delete;
  ~ScopedOutput();

private:
  OutputSink previous;
};

} // namespace toy::runtime
