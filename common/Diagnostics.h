// Collects errors and their notes, and prints them in source order.
#pragma once

#include "common/LLVM.h"
#include "common/Source.h"

#include <deque>

namespace toy {

struct Diagnostic {
  Location loc;
  std::string message;
  std::vector<Diagnostic> notes;

  Diagnostic &note(Location noteLoc, const Twine &text);

  /// So that a function can `return diagnostics.error(...)`.
  operator LogicalResult() const { return failure(); }
};

class Diagnostics {
public:
  static constexpr size_t MaxShown = 100;

  explicit Diagnostics(const SourceManager &sources) : sources(sources) {}

  Diagnostic &error(Location loc, const Twine &message);

  /// `calls` are those that were under way, the innermost first.
  LogicalResult errorAtRunTime(Location loc, const Twine &message, ArrayRef<Location> calls);

  /// A warning stops nothing, so it is printed at once: before the program runs.
  void warn(Location loc, const Twine &message);

  /// The errors not printed yet.
  const std::deque<Diagnostic> &getErrors() const { return pending; }
  size_t getErrorCount() const { return pending.size(); }
  LogicalResult getResult() const { return success(pending.empty()); }

  /// Prints the errors, and forgets them.
  void flush(raw_ostream &os);

  const SourceManager &getSources() const { return sources; }

  raw_ostream *warnings = &llvm::errs();

private:
  const SourceManager &sources;
  std::deque<Diagnostic> pending;
  DenseSet<const char *> warnedPlaces;
};

/// "1 argument", "2 arguments".
std::string countOf(size_t count, StringRef noun);

/// "; did you mean 'x'?" if one of `names` is a likely respelling of `name`, or else nothing.
std::string suggestName(StringRef name, ArrayRef<StringRef> names);

// Tells someone who asks an early chapter for a later one's feature where to find it.

/// "chapter 3 adds structs; use toyc-ch3 or later".
std::string describeLaterFeature(const Twine &feature, unsigned chapter);

/// Why "--opt" or "--emit=ptx" is not accepted.
std::string describeUnknownOption(StringRef option);

} // namespace toy
