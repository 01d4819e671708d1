// Specialisation replaces each generic function by clones in which every shape is known: one for
// each set of argument types, and of the constants that it needs. Shape errors are found here.
#pragma once

#include "ch2/ir/Function.h"
#include "ch4/rewrite/Rewriter.h"
#include "common/Diagnostics.h"

#include "llvm/ADT/SetVector.h"

#include <deque>

namespace toy {

/// Specialisation starts from the public functions whose parameters have shapes. This makes one.
void makeRoot(Function function, ArrayRef<Type> argumentTypes);

/// For each parameter, whether the function is cloned for each constant that is passed there.
SmallVector<bool> findShapingParameters(Module &module, Function function);

/// The name of the function that a clone was made from: `pad` for `pad(<2>, 3)`.
StringRef getGenericName(StringRef cloneName);

/// A clone, and what its inference has found so far.
struct Specialization {
  struct Constant {
    double value;
    Location loc;
  };

  Function function;
  Function generic;
  /// For each parameter of the generic function, the constant that has taken its place, if any.
  SmallVector<std::optional<Constant>> constants;

  /// For each loop of the generic function that has to carry wider types than it starts with.
  DenseMap<Operation *, SmallVector<Type>> widenedLoops;
  /// They may come from a guess that was too narrow, so they wait until all is settled.
  std::vector<Diagnostic> errors;
  /// Those that have used its result type.
  llvm::SetVector<Specialization *> callers;
  bool isUnderWay = false;
  /// Something that the latest inference went by has changed since.
  bool isStale = false;
};

/// What the shape inference of one function needs from the specialisation of them all.
class Specializer {
public:
  Specializer(Module &module, Diagnostics &diagnostics)
      : module(module), diagnostics(diagnostics) {}

  /// Returns the number of clones made.
  size_t run();

  /// The clone that `call` needs, and those of its operands that the clone still takes.
  std::pair<Function, Values> specializeCallee(Operation &call, Specialization &caller);

  /// For a value of a generic function.
  bool decidesShape(Value value) const {
    return mustBeStatic.contains(value) || decidesSize.contains(value);
  }

private:
  std::optional<Specialization::Constant> chooseConstant(Value argument, Function generic,
                                                         unsigned i);
  bool keepsChanging(Function generic, unsigned i, double value);
  Specialization &add(Function function, Function generic,
                      ArrayRef<std::optional<Specialization::Constant>> constants);
  void infer(Specialization &specialization);
  void keepReached(Specialization &specialization, std::vector<Operation *> &calls);

  Module &module;
  Diagnostics &diagnostics;
  DenseSet<Value> mustBeStatic, decidesSize;
  DenseSet<Value> changingParameters;
  std::deque<Specialization> specializations;
  DenseMap<Function, Specialization *> byFunction;
  llvm::StringMap<Function> clonesByName;
  DenseMap<Function, size_t> cloneCounts;
  // Those that are under way, from the outside in: all, and those of each generic function.
  std::vector<Specialization *> stack;
  DenseMap<Function, std::vector<Specialization *>> stacks;

  DenseSet<Function> reached;
  DenseSet<const char *> reportedPlaces;
  std::optional<Diagnostic> firstWithoutResult;
};

/// Gives the function a fresh copy of the generic body, and every value in it a type. Some stay
/// unknown after an error, or a call whose result is not known yet.
void inferShapes(Specialization &specialization, Specializer &specializer);

/// Puts a check on each operand that decides a size, and is not static.
void checkRunTimeSizes(Operation &op, Rewriter &rewriter);
/// The same, once it has made a window of each slice whose length turns out to be static. Gives
/// the operation, which may be a new one.
Operation &prepareRunTimeSizes(Operation &original, Rewriter &rewriter);

// Joins.cpp: the type of a value that may have come along either of two paths.

/// `type`, with a `?` wherever `other` has one, and with an f64 for each scalar that is one there.
Type widen(Context &context, Type type, Type other);
/// Whether a toy.cast can make `wide` of `type`.
bool fitsIn(Type type, Type wide);
/// `where` is such as "around a loop", and `who` the name of the variable, if that is known.
Diagnostic explainDisagreement(Location loc, StringRef where, StringRef who, Value first,
                               Value second);

/// Whether every shape in the type is known.
bool isKnown(Type type);

/// A type as the user would think of it: `<2, 3>`, or `{<2>, f32<>}` for a struct.
std::string formatShapes(Type type);

} // namespace toy
