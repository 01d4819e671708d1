// Toy's `print`. One statement is any number of printText and printTensor calls, then endPrint.
#pragma once

#include <cstdint>
#include <functional>
#include <mutex>
#include <span>
#include <string>
#include <string_view>
#include <vector>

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
      std::function<void(std::string_view)> write, std::function<void()> flush = [] {},
      std::string path = "");
  ~ScopedOutput();

  const std::function<void(std::string_view)> write;
  const std::function<void()> flush;
  const std::string path; // Of the file that it goes to, if any.
  mutable std::mutex mutex;

private:
  const ScopedOutput *previous;
};

// The formats of `printf`. They are checked here, so that the C library sees only what is safe.

/// Text and conversions in turn, with text first and last. Throws a ProgramError if it is
/// malformed.
std::vector<std::string> splitFormat(std::string_view format);

/// Throws unless the conversion, such as "%5d", can write each of these.
void checkConvertible(std::string_view conversion, std::span<const double> elements);
void appendConverted(std::string &text, std::string_view conversion, double element);

} // namespace toy::runtime
