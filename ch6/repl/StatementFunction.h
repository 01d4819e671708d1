// Makes a function of one statement. With a matrix `a`, a scalar `n` and a struct `p` in the
// session, `a[n] = p.x` becomes, in effect:
//
//   def input(a.1, p.2, p.3) {
//     var a = a.1; var n = 2; Point p = {p.2, p.3};
//     a[n] = p.x;
//     return a;
//   }
//
// The front end needs to know next to nothing of the REPL: a scalar is static because it is a
// number, and `p` has an owner because it is declared. A public function only borrows its
// arguments, so the session's buffers are as they were, however the statement ends.
#pragma once

#include "ch6/repl/Session.h"
#include "ch6/repl/Toolchain.h"

#include "llvm/Support/StringSaver.h"

namespace toy {

class StatementFunction {
public:
  StatementFunction(const Toolchain &toolchain, const Session &session, ast::StmtPtr statement);

  /// Checks the statement, and fills `module` with its function and all that this reaches.
  LogicalResult generate(Module &module);
  /// Finds the function again, which the passes replace.
  static Function find(Module &module);

  ArrayRef<runtime::Slot> getArguments() const { return arguments; }

  struct Results {
    std::optional<StoredValue> value; // Of an expression.
    std::optional<StoredValue> declared;
    std::vector<StoredValue> assigned;
  };
  /// Puts the values together again from the flat results of the lowered function.
  Results takeResults(ArrayRef<Type> types, ArrayRef<runtime::Slot> slots);

  /// `{ Guard g = {...}; }`: a block that owns the variable's value, and so destroys it.
  static std::unique_ptr<StatementFunction> createDestruction(const Toolchain &toolchain,
                                                              const Session &session,
                                                              const StoredValue &variable);

private:
  ast::StmtPtr createDeclaration(const StoredValue &variable);
  ast::ExprPtr createExpression(const StoredValue &value, Location loc);
  void layOutResults(Frontend &frontend, ArrayRef<const ast::VarDecl *> changed);

  const Toolchain &toolchain;
  const Session &session;
  std::shared_ptr<ast::FunctionDecl> function = std::make_shared<ast::FunctionDecl>();
  llvm::BumpPtrAllocator allocator;
  llvm::StringSaver names{allocator};

  std::vector<runtime::Slot> arguments;
  std::vector<Shape> argumentShapes;
  Results results;
};

} // namespace toy
