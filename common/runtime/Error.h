// Faults in the user's program, and the text of a located message.
// Nothing in this folder uses LLVM, so that compiled programs can link it.
#pragma once

#include "common/runtime/Elements.h"

#include <cstdint>
#include <functional>
#include <span>
#include <stdexcept>
#include <string>
#include <string_view>

namespace toy {

/// A fault in the user's program or files. Whoever catches it knows the place, and reports it.
class ProgramError : public std::runtime_error {
public:
  using std::runtime_error::runtime_error;
};

[[noreturn]] void fail(const std::string &message);

/// A place in the source, with all that is needed to show it.
struct SourcePosition {
  std::string_view file;
  std::string_view lineText; // Its data is null if the file is not at hand.
  int64_t line = 0;
  int64_t column = 0; // In bytes, from 1.
};

/// `file:line:column: severity: message`, then the source line and a caret.
std::string formatMessage(const SourcePosition &position, std::string_view severity,
                          std::string_view message);

/// Words the notes for the calls that led to an error, the innermost first. The two ends of a long
/// chain say the most, so `note` is not given the others.
void noteCalls(size_t count, const std::function<std::string(size_t)> &describe,
               const std::function<void(size_t, const std::string &)> &note);
inline std::string describeRunningCall(size_t) { return "called from here"; }

/// `<2, 3>`, or `f32<?, 3>`.
std::string formatShape(std::span<const int64_t> shape, ElementType type = ElementType::F64);
std::string formatSize(int64_t size);

/// The shortest text that reads back as `number`.
std::string formatNumber(double number);

} // namespace toy
