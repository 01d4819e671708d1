// Toy's `print`. One statement is any number of printText and printTensor calls, then endPrint.
#pragma once

#include <cstdint>
#include <functional>
#include <mutex>
#include <span>
#include <string>
#include <string_view>

namespace toy::runtime {

void printText(std::string_view text);
void printTensor(const double *elements, std::span<const int64_t> shape);
/// Ends the line if it is open, and writes the statement's output in one piece.
void endPrint();
/// For `printf`, whose statement is printText and printConverted calls, and then endPrintf.
void printConverted(std::string_view conversion, std::span<const double> elements);
void endPrintf();
/// Passes on any lines that the sink has held back.
void flushPrints();

/// Six decimals, or an exponent if those would show a number that is not 0 as zeros.
void appendElement(std::string &text, double element);

/// While it lives, what this thread's programs print goes to `write`, from one thread at a time.
class ScopedOutput {
public:
  explicit ScopedOutput(
      std::function<void(std::string_view)> write, std::function<void()> flush = [] {});
  ScopedOutput(const ScopedOutput &) = delete;
  ScopedOutput &operator=(const ScopedOutput &) = delete;
  ~ScopedOutput();

  const std::function<void(std::string_view)> write;
  const std::function<void()> flush;
  mutable std::mutex mutex;

private:
  const ScopedOutput *previous;
};

} // namespace toy::runtime
