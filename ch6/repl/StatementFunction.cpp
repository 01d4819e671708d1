// Builds the syntax tree around the statement, and takes values apart and puts them together.
#include "ch6/repl/StatementFunction.h"

#include "ch2/frontend/IRGen.h"
#include "ch2/ir/Verifier.h"
#include "ch3/Structs.h"
#include "ch5/dialect/LoopTypes.h"
#include "ch6/repl/Reach.h"

namespace toy {

constexpr StringLiteral FunctionName = "repl.input"; // No Toy function has a dot in its name.

StatementFunction::StatementFunction(const Toolchain &toolchain, const Session &session,
                                     ast::StmtPtr statement)
    : toolchain(toolchain), session(session) {
  function->name = FunctionName;
  function->loc = function->nameLoc = statement->loc;
  function->body = std::make_unique<ast::BlockStmt>(statement->loc);
  function->body->endLoc = statement->loc;

  llvm::SetVector<StringRef> named;
  ast::walkExpressions(*statement, [&](const ast::Expr &expr) {
    if (const auto *use = dyn_cast<ast::VariableExpr>(&expr))
      named.insert(use->name);
  });
  for (StringRef name : named)
    if (Variable variable = session.findVariable(name))
      function->body->statements.push_back(createDeclaration(*variable));
  function->body->statements.push_back(std::move(statement));
}

std::unique_ptr<StatementFunction>
StatementFunction::createDestruction(const Toolchain &toolchain, const Session &session,
                                     const StoredValue &variable) {
  auto block = std::make_unique<ast::BlockStmt>(variable.loc);
  std::vector<ast::StmtPtr> &statements = block->statements;
  auto destruction = std::make_unique<StatementFunction>(toolchain, session, std::move(block));
  statements.push_back(destruction->createDeclaration(variable));
  return destruction;
}

ast::StmtPtr StatementFunction::createDeclaration(const StoredValue &variable) {
  auto declaration = std::make_unique<ast::DeclarationStmt>(variable.loc);
  declaration->variable = {variable.loc, variable.name, variable.structName};
  if (variable.isStruct() || !variable.shape.empty()) {
    declaration->variable.initializer = createExpression(variable, variable.loc);
  } else {
    auto number = std::make_unique<ast::NumberExpr>(variable.loc);
    number->value = variable.slot.scalar;
    declaration->variable.initializer = std::move(number);
  }
  return declaration;
}

/// Each tensor in the value becomes a parameter.
ast::ExprPtr StatementFunction::createExpression(const StoredValue &value, Location loc) {
  if (value.isStruct()) {
    auto literal = std::make_unique<ast::StructLiteral>(loc);
    for (const StoredValue &field : value.fields)
      literal->children.push_back(createExpression(field, loc));
    return literal;
  }
  arguments.push_back(value.slot);
  argumentShapes.push_back(value.shape);
  auto use = std::make_unique<ast::VariableExpr>(loc);
  use->name = names.save(value.name + "." + Twine(arguments.size()));
  function->parameters.push_back({loc, use->name});
  return use;
}

/// All that can be said of a value before it is computed: its fields, and their names.
static StoredValue layOut(Frontend &frontend, Kind kind, StringRef name = "", Location loc = {}) {
  StoredValue value{.name = name, .loc = loc, .isOwned = isOwned(kind)};
  if (kind.decl) {
    value.structName = kind.decl->name;
    for (const ast::VarDecl &field : kind.decl->fields)
      value.fields.push_back(layOut(frontend, frontend.getKind(field), field.name));
  } else if (kind.isStruct()) {
    for (Type field : getFieldTypes(kind.type))
      value.fields.push_back(layOut(frontend, {field}));
  }
  return value;
}

/// The variable that the statement declares, if any, and then those of the session that it assigns.
static SmallVector<const ast::VarDecl *> findChanged(const ast::BlockStmt &body,
                                                     const Bindings &bindings) {
  SmallVector<const ast::VarDecl *> changed;
  if (const auto *declaration = dyn_cast<ast::DeclarationStmt>(body.statements.back().get()))
    changed.push_back(&declaration->variable);

  DenseSet<const ast::VarDecl *> assigned;
  ast::walk(body, [&](const ast::Stmt &stmt) {
    if (const auto *assignment = dyn_cast<ast::AssignStmt>(&stmt))
      assigned.insert(bindings.variables.lookup(ast::getPlaceRoot(*assignment->place)));
  });
  for (const ast::StmtPtr &stmt : llvm::drop_end(body.statements))
    if (const auto *variable = &cast<ast::DeclarationStmt>(*stmt).variable;
        assigned.contains(variable))
      changed.push_back(variable);
  return changed;
}

void StatementFunction::layOutResults(Frontend &frontend, ArrayRef<const ast::VarDecl *> changed) {
  auto layOutVariable = [&](const ast::VarDecl *variable) {
    return layOut(frontend, frontend.getKind(*variable), variable->name, variable->loc);
  };
  const ast::Stmt &statement = *function->body->statements.back();
  if (const auto *plain = dyn_cast<ast::ExprStmt>(&statement))
    if (Kind kind = frontend.getKind(*plain->expr); !kind.isNothing())
      results.value = layOut(frontend, kind);
  if (isa<ast::DeclarationStmt>(statement))
    results.declared = layOutVariable(changed.consume_front());
  llvm::append_range(results.assigned, llvm::map_range(changed, layOutVariable));
}

LogicalResult StatementFunction::generate(Module &module) {
  ast::File everything = session.definitions;
  everything.functions.push_back(function);
  ast::File file = gatherReached({.functions = {function}}, everything);
  Frontend frontend(file, toolchain.language, module.getContext(), toolchain.diagnostics);
  frontend.repl = session.describeNames();
  frontend.repl.statement = function.get();
  if (failed(frontend.check()))
    return failure();
  SmallVector<const ast::VarDecl *> changed = findChanged(*function->body, frontend.bindings);
  if (failed(IRGen(frontend, module, changed).emitFile()) ||
      failed(verify(module, toolchain.diagnostics)))
    return failure();
  layOutResults(frontend, changed);

  // Specialisation starts from the public functions whose parameters have shapes.
  Function generated = find(module);
  Values parameters = generated.getBody().getArguments();
  for (auto [parameter, shape] : llvm::zip_equal(parameters, argumentShapes))
    parameter.setType(TensorType::get(module.getContext(), shape));
  generated.setType(getTypes(parameters), generated.getType().getResults());
  return success();
}

Function StatementFunction::find(Module &module) { return module.lookup(FunctionName); }

static void fill(StoredValue &value, ArrayRef<Type> &types, ArrayRef<runtime::Slot> &slots) {
  for (StoredValue &field : value.fields)
    fill(field, types, slots);
  if (value.isStruct())
    return;
  value.slot = slots.consume_front();
  if (Type type = types.consume_front(); !isFloat(type))
    value.shape = Shape(getShapeOf(type));
}

StatementFunction::Results StatementFunction::takeResults(ArrayRef<Type> types,
                                                          ArrayRef<runtime::Slot> slots) {
  if (results.value)
    fill(*results.value, types, slots);
  if (results.declared)
    fill(*results.declared, types, slots);
  for (StoredValue &variable : results.assigned)
    fill(variable, types, slots);
  return std::move(results);
}

} // namespace toy
