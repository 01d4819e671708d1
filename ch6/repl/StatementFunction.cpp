// Binds the session's variables to parameters, and takes values apart and puts them together.
#include "ch6/repl/StatementFunction.h"

#include "ch2/ir/Verifier.h"
#include "ch3/Structs.h"
#include "ch6/repl/Session.h"

namespace toy {

static std::vector<Variable> findUsedVariables(const ast::Stmt &statement, const Session &session) {
  llvm::SetVector<StringRef> named;
  ast::walkExpressions(statement, [&](const ast::Expr &expr) {
    if (const auto *use = dyn_cast<ast::VariableExpr>(&expr))
      named.insert(use->name);
  });
  std::vector<Variable> used;
  for (StringRef name : named)
    if (Variable variable = session.findVariable(name))
      used.push_back(variable);
  return used;
}

LogicalResult StatementFunction::generate(const std::shared_ptr<const ast::Stmt> &statement) {
  std::vector<Variable> used = findUsedVariables(*statement, session);
  ast::File file = gatherReached(statement.get(), used, session.definitions);
  SessionFrontend frontend(file, session, compiler, context);
  IRGen gen(frontend, module);
  if (failed(frontend.checkStatement(*statement, used)) || failed(gen.emitFile()))
    return failure();
  Function function = begin(gen, frontend, statement->loc, used);
  return end(gen, function, emit(gen, statement, used));
}

LogicalResult StatementFunction::generateDestruction(const Variable &variable) {
  ast::File file = gatherReached(nullptr, variable, session.definitions);
  SessionFrontend frontend(file, session, compiler, context);
  IRGen gen(frontend, module);
  if (failed(frontend.check()) || failed(gen.emitFile()))
    return failure();
  Function function = begin(gen, frontend, variable->decl->loc, variable);
  compiler.language.structs->emitDestruction(gen, function.getArgument(0),
                                             frontend.getStoredKind(*variable));
  return end(gen, function, {});
}

/// Gives the value's type, with its shapes.
Type StatementFunction::passArgument(const StoredValue &value) {
  if (!value.isStruct()) {
    arguments.push_back(value);
    return TensorType::get(context, value.statedShape, value.type);
  }
  SmallVector<Type> fields;
  for (const StoredValue &field : value.fields)
    fields.push_back(passArgument(field));
  return StructType::get(context, fields);
}

Function StatementFunction::begin(IRGen &gen, SessionFrontend &frontend, Location loc,
                                  ArrayRef<Variable> used) {
  Function function = Function::create(context, loc, Name, FunctionType::get(context, {}, {}));
  module.push_back(function);
  Block &body = function.addEntryBlock();
  gen.builder.setInsertionPointToEnd(body);
  for (const Variable &variable : used) {
    if (!variable->isStruct() && variable->shape.empty() && variable->type == ElementType::F64) {
      gen.bind(variable->decl.get(), gen.createNumber(variable->decl->loc, variable->scalar));
      continue;
    }
    gen.bind(variable->decl.get(), body.addArgument(frontend.getStoredKind(*variable).type));
    argumentTypes.push_back(passArgument(*variable));
  }
  gen.builder.setLoc(loc);
  return function;
}

/// The variables live on in the session, so none is destroyed.
LogicalResult StatementFunction::end(IRGen &gen, Function function, ArrayRef<Value> returned) {
  gen.builder.setLoc(function.getLoc());
  gen.builder.create(ops::Return, returned);
  // A stated shape leaves the element type open, so the specialiser works out the results.
  SmallVector<Type> resultTypes = getTypes(returned);
  for (Type &type : resultTypes)
    type = isStruct(type) ? type : TensorType::getUnranked(context);
  function.setType(getTypes(function.getBody().getArguments()), resultTypes);
  return failed(compiler.diagnostics.getResult()) ? failure()
                                                  : verify(module, compiler.diagnostics);
}

/// All that can be said of a value before it is computed: its fields, and their names.
static StoredValue layOut(Frontend &frontend, Kind kind, StringRef name = "") {
  StoredValue value{.name = name, .isOwned = isOwned(kind)};
  if (kind.decl) {
    value.structName = kind.decl->name;
    for (const ast::VarDecl &field : kind.decl->fields)
      value.fields.push_back(layOut(frontend, frontend.getKind(field), field.name));
  } else if (kind.isStruct()) {
    for (Kind field : getFieldKinds(frontend, kind))
      value.fields.push_back(layOut(frontend, field));
  }
  return value;
}

static DenseSet<const ast::VarDecl *> findAssigned(const ast::Stmt &statement,
                                                   const Bindings &bindings) {
  DenseSet<const ast::VarDecl *> assigned;
  ast::walk(statement, [&](const ast::Stmt &stmt) {
    for (const ast::ExprPtr &place : ast::getPlaces(stmt))
      assigned.insert(bindings.variables.lookup(ast::getPlaceRoot(*place)));
  });
  return assigned;
}

/// Gives what the function is to return, in the order of `results`, which it lays out.
Values StatementFunction::emit(IRGen &gen, const std::shared_ptr<const ast::Stmt> &statement,
                               ArrayRef<Variable> used) {
  Frontend &frontend = gen.frontend;
  Values returned;
  auto returnVariable = [&](std::shared_ptr<const ast::VarDecl> decl) {
    returned.append(gen.read(decl.get()));
    StoredValue value = layOut(frontend, frontend.getKind(*decl), decl->name);
    value.decl = std::move(decl);
    return value;
  };

  if (const auto *plain = dyn_cast<ast::ExprStmt>(statement.get()); !plain) {
    gen.emit(*statement);
  } else if (Value value = gen.emit(*plain->expr)) {
    returned.push_back(value);
    results.value = layOut(frontend, frontend.getKind(*plain->expr));
  }
  for (const ast::VarDecl &variable : ast::getDeclared(*statement))
    results.declared.push_back(returnVariable({statement, &variable}));
  DenseSet<const ast::VarDecl *> assigned = findAssigned(*statement, frontend.bindings);
  for (const Variable &variable : used)
    if (assigned.contains(variable->decl.get()))
      results.assigned.push_back(returnVariable(variable->decl));
  return returned;
}

static void fill(StoredValue &value, ArrayRef<Tensor> &tensors, ArrayRef<Signature::Type> &types) {
  for (StoredValue &field : value.fields)
    fill(field, tensors, types);
  if (value.isStruct())
    return;
  static_cast<Tensor &>(value) = tensors.consume_front();
  value.statedShape = types.consume_front().shape;
}

StatementFunction::Results StatementFunction::takeResults(ArrayRef<Tensor> tensors,
                                                          ArrayRef<Signature::Type> types) {
  if (results.value)
    fill(*results.value, tensors, types);
  for (StoredValue &variable : results.declared)
    fill(variable, tensors, types);
  for (StoredValue &variable : results.assigned)
    fill(variable, tensors, types);
  return std::move(results);
}

} // namespace toy
