// The front end, for a file that holds only part of a session's definitions.
#pragma once

#include "ch6/Chapter6.h"
#include "ch6/repl/Session.h"

namespace toy {

class SessionFrontend : public Frontend {
public:
  SessionFrontend(const ast::File &file, const Session &session, Chapter6 &compiler,
                  Context &context)
      : Frontend(file, compiler.language, context, compiler.diagnostics), session(session) {}

  /// Nothing is going to run, so a call may name a function that is not defined yet.
  LogicalResult checkDefinitions();
  /// Checks the file, and then a statement that names these of the session's variables.
  LogicalResult checkStatement(const ast::Stmt &statement, ArrayRef<Variable> used);

  Kind getStoredKind(const StoredValue &value);

  void reportUnknownVariable(const ast::VariableExpr &use, bool isAssigned,
                             NamesInSight names) override;
  void reportUnknownFunction(const ast::CallExpr &call, NamesInSight names) override;

private:
  void addSessionFunctions(NamesInSight &names) const;
  bool isWayOut(StringRef name) const {
    return isInStatement && (name == "exit" || name == "quit");
  }

  const Session &session;
  bool onlyDefines = false;
  bool isInStatement = false;
};

} // namespace toy
