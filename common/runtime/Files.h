// Writes a file so that a failure never leaves a cut one in place of a good one.
#pragma once

#include <initializer_list>
#include <string>
#include <string_view>

namespace toy::runtime {

/// Writes `pieces`, one after another, to `path`. Throws ProgramError.
void writeWholeFile(const std::string &path, std::initializer_list<std::string_view> pieces);

/// Throws the same error ahead of time, where it can be foreseen.
void checkWritable(const std::string &path);

} // namespace toy::runtime
