// Words the errors of run-time checks.
#include "common/runtime/Checks.h"

#include "common/runtime/Error.h"

#include <cmath>

namespace toy::runtime {

bool isWhole(double number) { return std::isfinite(number) && number == std::floor(number); }

bool isIndex(double index, int64_t size) {
  return isWhole(index) && index >= -double(size) && index < double(size);
}

int64_t checkIndex(double index, int64_t size) {
  if (!isIndex(index, size))
    failIndex(index, size);
  return int64_t(index) + (index < 0 ? size : 0);
}

int64_t checkInteger(std::string_view role, double number) {
  if (!isWhole(number))
    fail(std::string(role) + " must be a whole number, not " + formatNumber(number));
  if (std::abs(number) > double(MaxElements))
    fail(std::string(role) + " of " + formatNumber(number) +
         " is larger than any memory: the limit is 2^53");
  return int64_t(number);
}

void failWithSizes(std::string_view message, std::span<const int64_t> sizes) {
  std::string text(message);
  for (int64_t size : sizes)
    text.replace(text.find('?'), 1, std::to_string(size));
  fail(text);
}

void failIndex(double index, int64_t size) {
  if (!isWhole(index))
    fail("index " + formatNumber(index) + " is not a whole number");
  fail("index " + formatNumber(index) + " is out of range for an axis of size " +
       std::to_string(size));
}

void failWindow(double start, int64_t length, int64_t size) {
  if (!isWhole(start))
    fail("window start " + formatNumber(start) + " is not a whole number");
  fail("window " + formatNumber(start) + ":" + formatNumber(start + double(length)) +
       " is out of range for an axis of size " + std::to_string(size) +
       (start < 0 ? "; a window cannot start below 0" : ""));
}

void failBound(double bound) {
  fail("loop bound " + formatNumber(bound) + " is not a whole number");
}

void failStep(double step) {
  fail("a loop's step must be a whole number other than 0, not " + formatNumber(step));
}

void failSeed(double seed) {
  fail("seed " + formatNumber(seed) + " is not a whole number from 0 to 2^32 - 1");
}

void failTape(int64_t bytes) {
  fail("out of memory: this gradient has saved " + std::to_string(bytes) +
       " bytes for its backward pass, and there is no room for more");
}

void failRecursion() { fail("recursion is deeper than the limit of 10,000 calls"); }

} // namespace toy::runtime
