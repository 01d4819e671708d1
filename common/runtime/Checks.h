// The errors of the checks made while a program runs. Every engine words them through these.
#pragma once

#include <cstdint>

namespace toy::runtime {

constexpr int64_t MaxRecursionDepth = 10'000;
constexpr int64_t SeedLimit = int64_t(1) << 32;
/// Loop bounds are clamped to this, which no run lives to reach, so that they fit an integer.
constexpr double MaxLoopBound = 0x1p62;

bool isWhole(double number);

[[noreturn]] void failIndex(double index, int64_t size);
[[noreturn]] void failWindow(double start, int64_t length, int64_t size);
[[noreturn]] void failBound(double bound);
[[noreturn]] void failSeed(double seed);
[[noreturn]] void failRecursion();

} // namespace toy::runtime
