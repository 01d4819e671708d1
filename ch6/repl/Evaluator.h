// Runs inputs against a session, each one all or nothing.
#pragma once

#include "ch1/Parser.h"
#include "ch6/repl/StatementFunction.h"

namespace toy {

inline bool hasDefinitions(const Parser::Input &input) {
  return !input.declarations.functions.empty() || !input.declarations.structs.empty() ||
         !input.declarations.imports.empty();
}

class Evaluator {
public:
  using ValuePrinter = std::function<void(const StoredValue &)>;
  Evaluator(Chapter6 &compiler, ValuePrinter printValue);

  /// Takes the input's definitions first, and then its statements in order.
  LogicalResult evaluate(Parser::Input input);
  /// Compiles a statement for `action` to look at, and does not run it.
  LogicalResult show(ast::StmtPtr statement, const Chapter6::ModuleAction &action);
  /// Destroys the variables, last first, and forgets everything, even if a destructor fails.
  LogicalResult reset();

  const Session &getSession() const { return session; }

private:
  LogicalResult define(const ast::File &definitions);
  LogicalResult execute(ast::StmtPtr statement);
  LogicalResult destroy(const Variable &variable);
  std::optional<StatementFunction::Results> run(StatementFunction &statement);

  Chapter6 &compiler;
  ValuePrinter printValue;

  Session session;
  // The owned variables that the input under way has replaced.
  std::vector<Variable> replaced;
};

} // namespace toy
