// The formats of `printf`. They are checked here, so that the C library sees only what is safe.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace toy::runtime {

/// Text and conversions in turn, with text first and last. Throws a ProgramError if it is
/// malformed.
std::vector<std::string> splitFormat(std::string_view format);

/// Throws unless the conversion, such as "%5d", can write each of these.
void checkConvertible(std::string_view conversion, std::span<const double> elements);
void appendConverted(std::string &text, std::string_view conversion, double element);

} // namespace toy::runtime
