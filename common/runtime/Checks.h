// The errors of the checks made while a program runs. Every engine words them through these.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>

namespace toy::runtime {

constexpr int64_t MaxRecursionDepth = 10'000;
constexpr int64_t SeedLimit = int64_t(1) << 32;

bool isWhole(double number);

/// Gives the index, counted from the start of the axis.
int64_t checkIndex(double index, int64_t size);
/// Whether that would pass.
bool isIndex(double index, int64_t size);
/// For a size, an axis or the like. `role` is how a message names it: "an axis".
int64_t checkInteger(std::string_view role, double number);

/// The compiler has worded the message, with a `?` for each of these sizes.
[[noreturn]] void failWithSizes(std::string_view message, std::span<const int64_t> sizes);
[[noreturn]] void failIndex(double index, int64_t size);
[[noreturn]] void failWindow(double start, int64_t length, int64_t size);
[[noreturn]] void failBound(double bound);
[[noreturn]] void failStep(double step);
[[noreturn]] void failSeed(double seed);
/// `bytes` is how much the tape holds already.
[[noreturn]] void failTape(int64_t bytes);
[[noreturn]] void failRecursion();

} // namespace toy::runtime
