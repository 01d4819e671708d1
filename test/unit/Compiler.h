// The fixture of the tests that need IR: a compiler whose module they can fill, change and inspect.
#pragma once

#include "ch2/dialect/Ops.h"
#include "ch7/Chapter7.h"

namespace toy {

class Compiler : public Chapter7 {
public:
  /// These three throw the diagnostics if there are any.
  void generate(StringRef text);
  void read(StringRef ir);
  /// Runs the pipeline, with -opt, from where it last stopped to the end of the named pass.
  void runThrough(StringRef pass);

  const OpDefinition &getBuiltin(StringRef name) const { return *language.builtins.at(name); }
  /// Throws if there is none of that name.
  Function getFunction(StringRef name) const;
  /// The names of the module's functions, in its order, with "; " between them.
  std::string listFunctions();

  /// The first line of the diagnostics so far, from "error: " on. They are then forgotten.
  std::string takeError();
  /// What the verifier says, which is nothing for valid IR.
  std::string verifyModule();

  Module module{context};

private:
  void throwIfFailed(LogicalResult result);

  size_t passesRun = 0;
};

/// In the order of a walk.
std::vector<Operation *> findOps(Function function, const OpDefinition &definition);
/// Throws unless there is exactly one.
Operation &getOnlyOp(Function function, const OpDefinition &definition);

/// The function's text, less its name.
std::string printWithoutName(Function function);

} // namespace toy
