// Binds each variable and call to its declaration, and lists what each `if` and loop assigns.
#include "ch2/frontend/Imports.h"
#include "ch2/frontend/Seams.h"

#include "llvm/ADT/StringSet.h"

namespace toy {
namespace {

using namespace ast;

class Resolver {
public:
  explicit Resolver(Frontend &frontend)
      : frontend(frontend), bindings(frontend.bindings), diagnostics(frontend.diagnostics) {}

  void declare(const FunctionDecl &decl);
  void declareConstant(const VarDecl &constant);
  void resolveConstant(const VarDecl &constant);
  void resolve(const FunctionDecl &decl);
  void resolveAlone(const Stmt &stmt, ArrayRef<const VarDecl *> variables);

private:
  template <typename Decl> using Table = llvm::StringMap<SmallVector<const Decl *, 1>>;

  struct Scope {
    const Stmt *owner; // The `if` or loop whose body this is, if any.
    llvm::StringMap<const VarDecl *> variables;
  };

  void declare(const VarDecl &variable);
  void resolveBracedBody(const BlockStmt &body, const Stmt *owner,
                         ArrayRef<VarDecl> variables = {});
  void resolve(const Stmt &stmt);
  void resolve(const Expr &root, bool isPlace);
  const VarDecl *lookup(StringRef name) const;
  template <typename Decl>
  SmallVector<const Decl *, 1> getVisible(const Table<Decl> &table, StringRef name) const;
  void findNewAxes(const IndexExpr &index);
  void resolveVariable(const VariableExpr &use, bool isAssigned);
  void resolveCall(const CallExpr &call);
  void recordAssignment(const Expr &place);
  NamesInSight getNamesInSight() const;

  Frontend &frontend;
  Bindings &bindings;
  Diagnostics &diagnostics;
  Table<FunctionDecl> functions;
  Table<VarDecl> constants;
  const Origin *origin = nullptr; // Of the code in hand.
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
    if (isLibrary(earlier->origin) == isLibrary(decl.origin) &&
        (!targets || !targets->canOverload(*earlier, decl))) {
      diagnostics.error(decl.nameLoc, "function '" + decl.name + "' is already defined")
          .note(earlier->nameLoc, "previous declaration is here");
      return;
    }
  functions[decl.name].push_back(&decl);
}

void Resolver::declareConstant(const VarDecl &constant) {
  for (const VarDecl *earlier : constants[constant.name])
    if (isLibrary(earlier->origin) == isLibrary(constant.origin)) {
      diagnostics.error(constant.loc, "constant '" + constant.name + "' is already defined")
          .note(earlier->loc, "previous declaration is here");
      return;
    }
  constants[constant.name].push_back(&constant);
}

/// Whatever another file holds counts as earlier.
bool isEarlier(Location first, Location second, const SourceManager &sources) {
  return first.getPointer() < second.getPointer() ||
         sources.getPosition(first).file.data() != sources.getPosition(second).file.data();
}

void Resolver::resolveConstant(const VarDecl &constant) {
  origin = constant.origin;
  walk(*constant.initializer, [&](const Expr &expr) {
    if (const auto *call = dyn_cast<CallExpr>(&expr); call && !call->isLaunch() &&
                                                      !call->isGradient() &&
                                                      getVisible(functions, call->callee).empty())
      bindings.builtins[call] = frontend.language.builtins.lookup(call->callee);
    const auto *use = dyn_cast<VariableExpr>(&expr);
    const VarDecl *other = use ? lookup(use->name) : nullptr;
    if (other && !isEarlier(other->loc, constant.loc, diagnostics.getSources()))
      diagnostics.error(use->loc,
                        "a constant can use only earlier ones, and '" + use->name + "' is not");
    else if (use)
      resolveVariable(*use, /*isAssigned=*/false);
  });
}

void Resolver::declare(const VarDecl &variable) {
  auto [entry, isNew] = scopes.back().variables.try_emplace(variable.name, &variable);
  if (!isNew)
    diagnostics.error(variable.loc, "'" + variable.name + "' is already declared in this block")
        .note(entry->second->loc, "previous declaration is here");
  entry->second = &variable;
}

void Resolver::resolve(const FunctionDecl &decl) {
  function = &decl;
  origin = decl.origin;
  reportedNames.clear();
  resolveBracedBody(*decl.body, nullptr, decl.parameters);
}

void Resolver::resolveAlone(const Stmt &stmt, ArrayRef<const VarDecl *> variables) {
  scopes.emplace_back();
  for (const VarDecl *variable : variables)
    declare(*variable);
  scopes.emplace_back(); // So that it may declare one of those names again.
  resolve(stmt);
}

void Resolver::resolveBracedBody(const BlockStmt &body, const Stmt *owner,
                                 ArrayRef<VarDecl> variables) {
  scopes.push_back({owner, {}});
  for (const VarDecl &variable : variables)
    declare(variable);
  for (const StmtPtr &stmt : body.statements)
    resolve(*stmt);
  scopes.pop_back();
}

void Resolver::resolve(const Expr &root, bool isPlace) {
  walk(root, [&](const Expr &expr) {
    if (const auto *use = dyn_cast<VariableExpr>(&expr))
      resolveVariable(*use, isPlace && use == &root);
    else if (const auto *call = dyn_cast<CallExpr>(&expr))
      resolveCall(*call);
    else if (const auto *index = dyn_cast<IndexExpr>(&expr))
      findNewAxes(*index);
  });
  if (isPlace)
    recordAssignment(root);
}

void Resolver::resolve(const Stmt &stmt) {
  for (auto [i, root] : llvm::enumerate(getExpressions(stmt)))
    resolve(*root, /*isPlace=*/i < getPlaces(stmt).size());
  for (const VarDecl &variable : getDeclared(stmt))
    declare(variable);

  if (const auto *block = dyn_cast<BlockStmt>(&stmt)) {
    resolveBracedBody(*block, nullptr);
  } else if (const auto *branch = dyn_cast<IfStmt>(&stmt)) {
    resolveBracedBody(*branch->thenBlock, &stmt);
    if (branch->elseBlock)
      resolveBracedBody(*branch->elseBlock, &stmt);
  } else if (const auto *forLoop = dyn_cast<ForStmt>(&stmt)) {
    resolveBracedBody(*forLoop->body, &stmt, forLoop->variable);
  } else if (const auto *whileLoop = dyn_cast<WhileStmt>(&stmt)) {
    resolveBracedBody(*whileLoop->body, &stmt);
  } else if (isa<ReturnStmt>(stmt) && !function) {
    diagnostics.error(stmt.loc, "'return' can stand only inside a function");
  } else if (const auto *jump = dyn_cast<JumpStmt>(&stmt)) {
    if (llvm::none_of(scopes,
                      [](const Scope &scope) { return scope.owner && !isa<IfStmt>(scope.owner); }))
      diagnostics.error(stmt.loc, "'" + getSpelling(jump->word) + "' can stand only inside a loop");
  }
}

const VarDecl *Resolver::lookup(StringRef name) const {
  for (const Scope &scope : llvm::reverse(scopes))
    if (const VarDecl *variable = scope.variables.lookup(name))
      return variable;
  SmallVector<const VarDecl *, 1> visible = getVisible(constants, name);
  return visible.empty() ? nullptr : visible.front();
}

/// A program's own definitions hide those of the standard library.
template <typename Decl>
SmallVector<const Decl *, 1> Resolver::getVisible(const Table<Decl> &table, StringRef name) const {
  SmallVector<const Decl *, 1> visible = table.lookup(name);
  llvm::erase_if(visible, [&](const Decl *decl) { return !isVisible(decl->origin, origin); });
  if (visible.size() > 1)
    llvm::erase_if(visible, [](const Decl *decl) { return isLibrary(decl->origin); });
  return visible;
}

void Resolver::findNewAxes(const IndexExpr &index) {
  for (const ExprPtr &subscript : index.getSubscripts())
    if (const auto *use = dyn_cast<VariableExpr>(subscript.get());
        use && use->name == "None" && !lookup("None"))
      bindings.newAxes.insert(use);
}

void Resolver::resolveVariable(const VariableExpr &use, bool isAssigned) {
  if (const VarDecl *variable = lookup(use.name))
    bindings.variables[&use] = variable;
  else if (!bindings.newAxes.contains(&use) && reportedNames.insert(use.name).second)
    frontend.reportUnknownVariable(use, isAssigned, getNamesInSight());
}

/// Every `if` and loop between the assignment and the declaration has to carry the new value out.
void Resolver::recordAssignment(const Expr &place) {
  const VariableExpr *root = getPlaceRoot(place);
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
  diagnostics.error(root->loc, "constant '" + root->name + "' cannot be assigned")
      .note(variable->loc, "it is declared here");
}

void Resolver::resolveCall(const CallExpr &call) {
  const Language &language = frontend.language;
  if (auto named = getVisible(functions, call.callee); !named.empty()) {
    bindings.callees[&call] =
        language.targets ? language.targets->chooseOverload(frontend, function, call, named)
                         : named.front();
  } else if (auto builtin = language.builtins.find(call.callee);
             builtin != language.builtins.end() && !call.isLaunch()) {
    if (call.isGradient())
      diagnostics.error(call.loc, "'" + call.transform +
                                      "' takes a function of the program, and '" + call.callee +
                                      "' is a builtin; define a function that calls it");
    else
      bindings.builtins[&call] = builtin->second;
  } else if (reportedNames.insert((call.callee + "()").str()).second) {
    frontend.reportUnknownFunction(call, getNamesInSight());
  }
}

/// Searching for a likely name is slow, and pointless once errors are no longer shown.
NamesInSight Resolver::getNamesInSight() const {
  NamesInSight names;
  if (diagnostics.getErrorCount() >= Diagnostics::MaxShown)
    return names;
  for (const Scope &scope : scopes)
    llvm::append_range(names.variables, scope.variables.keys());
  for (StringRef name : constants.keys())
    if (!getVisible(constants, name).empty())
      names.variables.push_back(name);
  for (StringRef name : functions.keys())
    if (!getVisible(functions, name).empty())
      names.functions.push_back(name);
  return names;
}

} // namespace

void resolveNames(Frontend &frontend, const Stmt *statement, ArrayRef<const VarDecl *> variables) {
  Resolver resolver(frontend);
  for (const auto &function : frontend.file.functions)
    resolver.declare(*function);
  for (const auto &constant : frontend.file.constants)
    resolver.declareConstant(*constant);
  if (statement)
    return resolver.resolveAlone(*statement, variables);
  for (const auto &constant : frontend.file.constants)
    resolver.resolveConstant(*constant);
  for (const FunctionDecl *function : getAllFunctions(frontend.file))
    resolver.resolve(*function);
}

} // namespace toy
