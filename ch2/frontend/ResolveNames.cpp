// Binds each variable and call to its declaration, and lists what each `if` and loop assigns.
#include "ch2/frontend/Seams.h"
#include "common/LaterChapters.h"

#include "llvm/ADT/StringSet.h"

namespace toy {
namespace {

using namespace ast;

class Resolver {
public:
  explicit Resolver(Frontend &frontend)
      : frontend(frontend), bindings(frontend.bindings), diagnostics(frontend.diagnostics),
        repl(frontend.repl) {}

  void declare(const FunctionDecl &decl);
  void resolve(const FunctionDecl &decl);

private:
  struct Scope {
    const Stmt *owner; // The `if` or loop whose body this is, if any.
    llvm::StringMap<const VarDecl *> variables;
  };

  void declare(const VarDecl &variable);
  void resolveBlock(const BlockStmt &block, const Stmt *owner, ArrayRef<VarDecl> variables = {});
  void resolve(const Stmt &stmt);
  void resolveVariable(const VariableExpr &use, bool isAssigned);
  void resolveCall(const CallExpr &call);
  void recordAssignment(const AssignStmt &assignment);
  void reportUnknownVariable(const VariableExpr &use, bool isAssigned);
  void reportUnknownFunction(const CallExpr &call);

  /// Searching for a likely name is slow, and pointless once errors are no longer shown.
  bool wantsSuggestions() const { return diagnostics.getErrorCount() < Diagnostics::MaxShown; }
  bool isWayOutOfRepl(StringRef name) const {
    return frontend.isReplStatement(*function) && (name == "exit" || name == "quit");
  }

  Frontend &frontend;
  Bindings &bindings;
  Diagnostics &diagnostics;
  const ReplInput &repl;
  llvm::StringMap<SmallVector<const FunctionDecl *, 1>> functions;
  const FunctionDecl *function = nullptr;
  std::vector<Scope> scopes;
  llvm::StringSet<> reportedNames; // In this function; one unknown name is one mistake.
};

void Resolver::declare(const FunctionDecl &decl) {
  if (decl.name == "print" || decl.name == "transpose") {
    diagnostics.error(decl.nameLoc, "'" + decl.name + "' is built in, and cannot be defined");
    return;
  }
  TargetSeam *targets = frontend.language.targets;
  for (const FunctionDecl *earlier : functions[decl.name])
    if (!targets || !targets->canOverload(*earlier, decl)) {
      diagnostics.error(decl.nameLoc, "function '" + decl.name + "' is already defined")
          .note(earlier->nameLoc, "previous declaration is here");
      return;
    }
  functions[decl.name].push_back(&decl);
}

void Resolver::declare(const VarDecl &variable) {
  auto [entry, isNew] = scopes.back().variables.try_emplace(variable.name, &variable);
  bool mayReplace = scopes.size() == 1 && frontend.isReplStatement(*function);
  if (!isNew && !mayReplace)
    diagnostics.error(variable.loc, "'" + variable.name + "' is already declared in this block")
        .note(entry->second->loc, "previous declaration is here");
  entry->second = &variable;
}

void Resolver::resolve(const FunctionDecl &decl) {
  function = &decl;
  reportedNames.clear();
  resolveBlock(*decl.body, nullptr, decl.parameters);
}

void Resolver::resolveBlock(const BlockStmt &block, const Stmt *owner,
                            ArrayRef<VarDecl> variables) {
  scopes.push_back({owner, {}});
  for (const VarDecl &variable : variables)
    declare(variable);
  for (const StmtPtr &stmt : block.statements)
    resolve(*stmt);
  scopes.pop_back();
}

void Resolver::resolve(const Stmt &stmt) {
  const auto *assignment = dyn_cast<AssignStmt>(&stmt);
  for (const Expr *root : getExpressions(stmt))
    walk(*root, [&](const Expr &expr) {
      if (const auto *use = dyn_cast<VariableExpr>(&expr))
        resolveVariable(*use, assignment && use == assignment->place.get());
      else if (const auto *call = dyn_cast<CallExpr>(&expr))
        resolveCall(*call);
    });

  if (assignment) {
    recordAssignment(*assignment);
  } else if (const auto *declaration = dyn_cast<DeclarationStmt>(&stmt)) {
    declare(declaration->variable);
  } else if (const auto *block = dyn_cast<BlockStmt>(&stmt)) {
    resolveBlock(*block, nullptr);
  } else if (const auto *branch = dyn_cast<IfStmt>(&stmt)) {
    resolveBlock(*branch->thenBlock, &stmt);
    if (branch->elseBlock)
      resolveBlock(*branch->elseBlock, &stmt);
  } else if (const auto *forLoop = dyn_cast<ForStmt>(&stmt)) {
    resolveBlock(*forLoop->body, &stmt, forLoop->variable);
  } else if (const auto *whileLoop = dyn_cast<WhileStmt>(&stmt)) {
    resolveBlock(*whileLoop->body, &stmt);
  } else if (isa<ReturnStmt>(stmt)) {
    auto isLoop = [](const Scope &scope) { return scope.owner && !isa<IfStmt>(scope.owner); };
    if (frontend.isReplStatement(*function))
      diagnostics.error(stmt.loc, "'return' can stand only inside a function");
    else if (llvm::any_of(scopes, isLoop))
      diagnostics.error(stmt.loc, "'return' cannot stand inside a loop");
  }
}

void Resolver::resolveVariable(const VariableExpr &use, bool isAssigned) {
  for (const Scope &scope : llvm::reverse(scopes))
    if (const VarDecl *variable = scope.variables.lookup(use.name)) {
      bindings.variables[&use] = variable;
      return;
    }
  if (reportedNames.insert(use.name).second)
    reportUnknownVariable(use, isAssigned);
}

/// Every `if` and loop between the assignment and the declaration has to carry the new value out.
void Resolver::recordAssignment(const AssignStmt &assignment) {
  const VariableExpr *root = getPlaceRoot(*assignment.place);
  const VarDecl *variable = bindings.variables.lookup(root);
  if (!variable)
    return;
  for (const Scope &scope : llvm::reverse(scopes)) {
    if (scope.variables.contains(variable->name)) {
      const auto *loop = llvm::dyn_cast_if_present<ForStmt>(scope.owner);
      if (loop && variable == &loop->variable)
        diagnostics.error(root->loc, "loop variable '" + root->name + "' cannot be assigned");
      return;
    }
    if (scope.owner)
      bindings.assigned[scope.owner].insert(variable);
  }
}

void Resolver::resolveCall(const CallExpr &call) {
  const Language &language = frontend.language;
  if (auto named = functions.find(call.callee); named != functions.end()) {
    bindings.callees[&call] =
        language.targets
            ? language.targets->chooseOverload(frontend, *function, call, named->second)
            : named->second.front();
  } else if (auto builtin = language.builtins.find(call.callee);
             builtin != language.builtins.end() && !call.isLaunch()) {
    bindings.builtins[&call] = &builtin->second;
  } else if (repl.onlyDefines && !language.builtins.contains(call.callee)) {
    bindings.awaitsFunction = true;
  } else if (reportedNames.insert((call.callee + "()").str()).second) {
    reportUnknownFunction(call);
  }
}

void Resolver::reportUnknownVariable(const VariableExpr &use, bool isAssigned) {
  std::vector<StringRef> names = {"return"};
  if (wantsSuggestions())
    for (const Scope &scope : scopes)
      llvm::append_range(names, scope.variables.keys());
  if (frontend.isReplStatement(*function))
    llvm::append_range(names, repl.variableNames);
  std::string hint = suggestName(use.name, names);
  if (llvm::is_contained(repl.variableNames, use.name))
    hint = "; a function does not see the REPL's variables, so pass it as an argument";
  else if (isAssigned)
    hint += hint.empty() ? "; declare it with 'var'" : " If it is new, declare it with 'var'";
  else if (use.name == "break" || use.name == "continue")
    hint = ("; Toy has no '" + use.name + "', so put the test in a 'while' or an 'if'").str();
  else if (isWayOutOfRepl(use.name))
    hint = "; to leave, type ':quit' or Ctrl-D";
  else if (llvm::is_contained({"true", "false", "True", "False"}, use.name))
    hint = "; a truth value is 1 or 0";
  else if (functions.contains(use.name) || llvm::is_contained(repl.functionNames, use.name))
    hint = "; there is a function of that name, and a call needs '(...)'";
  diagnostics.error(use.loc, "unknown variable '" + use.name + "'" + hint);
}

void Resolver::reportUnknownFunction(const CallExpr &call) {
  std::vector<StringRef> names;
  if (wantsSuggestions() && !call.isLaunch()) {
    llvm::append_range(names, functions.keys());
    llvm::append_range(names, repl.functionNames);
    llvm::append_range(names, frontend.language.builtins.keys());
  }
  std::string hint = suggestName(call.callee, names);
  if (call.callee == "thread" && !frontend.language.targets)
    hint = "; " + describeLaterFeature("it", 7);
  else if (llvm::any_of(scopes, [&](auto &scope) { return scope.variables.contains(call.callee); }))
    hint = "; there is a variable of that name, and an index needs '[...]'";
  else if (isWayOutOfRepl(call.callee))
    hint = "; to leave, type ':quit' or Ctrl-D";
  else if (call.callee == "len")
    hint = "; the length of an axis is dim(x, axis)";
  else if (call.callee == "dot")
    hint = "; a product is a @ b";
  else if (llvm::any_of(frontend.file.structs, [&](auto &s) { return s->name == call.callee; }))
    hint = "; a struct is made with '{...}', or by a function that returns one";
  diagnostics.error(call.loc, Twine(call.isLaunch() ? "unknown kernel '" : "unknown function '") +
                                  call.callee + "'" + hint);
}

} // namespace

void resolveNames(Frontend &frontend) {
  Resolver resolver(frontend);
  for (const auto &function : frontend.file.functions)
    resolver.declare(*function);
  for (const FunctionDecl *function : getAllFunctions(frontend.file))
    resolver.resolve(*function);
}

} // namespace toy
