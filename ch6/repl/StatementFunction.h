// Emits one statement as a function. With a matrix `a`, a scalar `n` and a struct `p` in the
// session, `a[n] = p.x` has `a` and `p` as its parameters, and returns the new `a`. The scalar
// becomes a constant, so it is static, and can decide a shape.
#pragma once

#include "ch2/frontend/IRGen.h"
#include "ch6/repl/SessionFrontend.h"

namespace toy {

class StatementFunction {
public:
  static constexpr StringLiteral Name = "repl.input"; // No Toy function has a dot in its name.

  StatementFunction(Chapter6 &compiler, const Session &session)
      : compiler(compiler), session(session) {}

  // Each of these two fills the module with the function and all that it reaches.
  LogicalResult generate(const std::shared_ptr<const ast::Stmt> &statement);
  /// The function only runs the variable's destructors.
  LogicalResult generateDestruction(const Variable &variable);

  struct Results {
    std::optional<StoredValue> value; // Of an expression.
    std::vector<StoredValue> declared;
    std::vector<StoredValue> assigned;
  };
  /// Puts the values together again from the tensors that the function has returned.
  Results takeResults(ArrayRef<Tensor> tensors, ArrayRef<Signature::Type> types);

  Context context;
  Module module{context};
  SmallVector<Type> argumentTypes;
  std::vector<Tensor> arguments;

private:
  Function begin(IRGen &gen, SessionFrontend &frontend, Location loc, ArrayRef<Variable> used);
  Type passArgument(const StoredValue &value);
  Values emit(IRGen &gen, const std::shared_ptr<const ast::Stmt> &statement,
              ArrayRef<Variable> used);
  LogicalResult end(IRGen &gen, Function function, ArrayRef<Value> returned);

  Chapter6 &compiler;
  const Session &session;
  Results results;
};

} // namespace toy
