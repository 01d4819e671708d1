// The errors of the checks made while a program runs. Every engine words them through these.
#pragma once

#include <cstdint>

namespace toy::runtime {

constexpr int64_t MaxRecursionDepth = 10'000;
constexpr int64_t SeedLimit = int64_t(1) << 32;

bool isWhole(double number);

[[noreturn]] void failIndex(double index, int64_t size);
[[noreturn]] void failWindow(double start, int64_t length, int64_t size);
[[noreturn]] void failBound(double bound);
[[noreturn]] void failSeed(double seed);
[[noreturn]] void failRecursion();

} // namespace toy::runtime
