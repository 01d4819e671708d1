// Takes a statement through the front end's steps, and words the errors that only a session has.
#include "ch6/repl/SessionFrontend.h"

#include "ch2/frontend/Seams.h"
#include "ch3/StructTypes.h"

namespace toy {

LogicalResult SessionFrontend::checkDefinitions() {
  onlyDefines = true;
  return check();
}

LogicalResult SessionFrontend::checkStatement(const ast::Stmt &statement, ArrayRef<Variable> used) {
  if (failed(refuseLaterFeatures(*this, &statement)) || failed(check()))
    return failure();
  // A variable's initialiser is long gone, and its value says what kind it is.
  for (const Variable &variable : used)
    kinds[variable->decl.get()] = getStoredKind(*variable);

  isInStatement = true;
  resolveNames(*this, &statement,
               llvm::map_to_vector(session.variables,
                                   [](const Variable &variable) { return variable->decl.get(); }));
  checkKinds(*this, &statement);
  if (language.targets)
    language.targets->checkBody(*this, statement, nullptr);
  if (succeeded(diagnostics.getResult()))
    language.structs->checkOwnership(*this, statement);
  return diagnostics.getResult();
}

Kind SessionFrontend::getStoredKind(const StoredValue &value) {
  if (!value.structName.empty())
    return language.structs->getDeclaredKind(value.structName);
  if (!value.isStruct())
    return getTensorKind();
  return language.structs->getBareKind(
      *this, llvm::map_to_vector(value.fields,
                                 [&](const StoredValue &field) { return getStoredKind(field); }));
}

void SessionFrontend::addSessionFunctions(NamesInSight &names) const {
  for (const auto &[name, named] : session.definitions)
    if (!named.functions.empty())
      names.functions.emplace_back(name);
}

constexpr StringLiteral WayOutHint = "'; to leave, type ':quit' or Ctrl-D";

void SessionFrontend::reportUnknownVariable(const ast::VariableExpr &use, bool isAssigned,
                                            NamesInSight names) {
  addSessionFunctions(names);
  if (session.findVariable(use.name))
    diagnostics.error(
        use.loc, "unknown variable '" + use.name +
                     "'; a function does not see the REPL's variables, so pass it as an argument");
  else if (isWayOut(use.name) && !isAssigned)
    diagnostics.error(use.loc, "unknown variable '" + use.name + WayOutHint);
  else
    Frontend::reportUnknownVariable(use, isAssigned, std::move(names));
}

void SessionFrontend::reportUnknownFunction(const ast::CallExpr &call, NamesInSight names) {
  if (!onlyDefines)
    addSessionFunctions(names);
  if (onlyDefines && !language.builtins.contains(call.callee))
    // Any result may hang on the missing function, and an unknown kind causes no errors.
    for (const auto &function : file.functions)
      resultKinds[function.get()] = Kind();
  else if (isWayOut(call.callee))
    diagnostics.error(call.loc, "unknown function '" + call.callee + WayOutHint);
  else
    Frontend::reportUnknownFunction(call, std::move(names));
}

} // namespace toy
