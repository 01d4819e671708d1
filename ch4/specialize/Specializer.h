// Specialisation replaces each generic function by clones in which every shape is known: one for
// each set of argument types, and of the constants that it needs. Shape errors are found here.
#pragma once

#include "ch2/ir/Function.h"
#include "common/Diagnostics.h"

#include <deque>

namespace toy {

/// Specialisation starts from the public functions whose parameters have shapes. This makes one.
void makeRoot(Function function, ArrayRef<Type> argumentTypes);

/// The name of the function that a clone was made from: `pad` for `pad(<2>, 3)`.
StringRef getGenericName(StringRef cloneName);

struct Specialization {
  Function function;
  // The call that first asked for it, so that an error can say how it was reached.
  const Specialization *caller = nullptr;
  Location callLoc;
};

/// What the shape inference of one function needs from the specialisation of them all.
class Specializer {
public:
  Specializer(Module &module, Diagnostics &diagnostics)
      : module(module), diagnostics(diagnostics) {}

  /// Returns the number of clones made.
  size_t run();

  /// The clone that `call` needs, and those of its operands that the clone still takes.
  std::pair<Function, Values> specializeCallee(Operation &call, const Specialization &caller);

  /// Reports an error once for its place, with its own notes and then the calls that led there.
  void report(const Specialization &where, Diagnostic error);

  void notifyResultFound() { ++resultsFound; }

private:
  struct TooManyClones {};

  Function createClone(Function generic, ArrayRef<Value> arguments, ArrayRef<bool> isDropped);
  void add(Specialization specialization);
  void infer(Specialization &specialization);
  void finishRecursiveFunctions();

  Module &module;
  Diagnostics &diagnostics;
  DenseSet<Value> neededStatic;

  std::deque<Specialization> specializations;
  DenseSet<Function> specialized;
  llvm::StringMap<Function> clonesByName;
  DenseMap<Function, size_t> cloneCounts;
  std::vector<Specialization *> unfinished;
  size_t resultsFound = 0;
  DenseSet<const char *> reportedPlaces;
};

/// Gives every value in the function its type. Returns false if some are still unknown, because of
/// an error, or a call whose result is not known yet. It can be run again to go on.
bool inferShapes(const Specialization &specialization, Specializer &specializer);

/// Whether every shape in the type is known.
bool isKnown(Type type);

/// A type as the user would think of it: `<2, 3>`, or `{<2>, <>}` for a struct.
std::string formatShapes(Type type);

} // namespace toy
