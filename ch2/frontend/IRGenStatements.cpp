// Emits functions and statements. Control flow becomes operations with regions, which take the
// variables that they assign in, and yield the new values out.
#include "ch2/dialect/Ops.h"
#include "ch2/frontend/IRGen.h"
#include "ch2/frontend/Seams.h"

#include "llvm/Support/SaveAndRestore.h"

namespace toy {

LogicalResult IRGen::emitFile() {
  std::vector<const ast::FunctionDecl *> decls = ast::getAllFunctions(frontend.file);
  for (const ast::FunctionDecl *decl : decls)
    declareFunction(*decl);
  if (TargetSeam *targets = frontend.language.targets)
    targets->markTargets(*this);
  for (const ast::FunctionDecl *decl : decls)
    emitBody(*decl);
  return frontend.diagnostics.getResult();
}

void IRGen::declareFunction(const ast::FunctionDecl &decl) {
  SmallVector<Type> inputs;
  for (const ast::VarDecl &parameter : decl.parameters)
    inputs.push_back(frontend.getKind(parameter).type);
  Kind result = frontend.getResultKind(decl);
  auto type = FunctionType::get(frontend.context, inputs,
                                result.isNothing() ? ArrayRef<Type>() : result.type);

  std::string name = (decl.isDestructor ? "~" : "") + decl.name.str();
  Function function = Function::create(frontend.context, decl.nameLoc, name, type);
  function.setPrivate(name != "main");
  module.push_back(function);
  functions[&decl] = function;
}

void IRGen::emitBody(const ast::FunctionDecl &decl) {
  Block &entry = getFunction(decl).addEntryBlock();
  builder.setInsertionPointToEnd(entry);
  for (auto [parameter, argument] : llvm::zip(decl.parameters, entry.getArguments())) {
    values[&parameter] = argument;
    mayBeStatic.insert(argument);
  }
  emitBracedBody(*decl.body);
  builder.setLoc(decl.body->endLoc);
  if (!hasJumped())
    builder.create(ops::Return);
}

bool IRGen::hasJumped() const {
  Block *block = builder.getInsertionBlock();
  return !block->empty() && isJump(block->getTerminator());
}

void IRGen::emitBracedBody(const ast::BlockStmt &body) {
  size_t firstLocal = structLocals.size();
  for (const ast::StmtPtr &stmt : body.statements)
    if (!hasJumped())
      emit(*stmt);
  if (!hasJumped())
    emitDestructions(firstLocal);
  structLocals.resize(firstLocal);
}

void IRGen::emitDestructions(size_t firstLocal, const ast::VarDecl *moved) {
  for (const ast::VarDecl *local : llvm::reverse(ArrayRef(structLocals).drop_front(firstLocal))) {
    builder.setLoc(local->loc);
    if (local != moved)
      frontend.language.structs->emitDestruction(*this, values[local], frontend.getKind(*local));
  }
}

void IRGen::emit(const ast::Stmt &stmt) {
  for (const ast::VarDecl *variable : getAssigned(stmt))
    module.joinedVariables[stmt.loc.getPointer()].push_back(variable->name);
  switch (stmt.tag) {
  case ast::Stmt::Tag::Declaration:
    return emitDeclaration(cast<ast::DeclarationStmt>(stmt).variable);
  case ast::Stmt::Tag::Assign:
    return emitAssignment(cast<ast::AssignStmt>(stmt));
  case ast::Stmt::Tag::Unpack:
    return emitUnpacking(cast<ast::UnpackStmt>(stmt));
  case ast::Stmt::Tag::If:
    return emitIf(cast<ast::IfStmt>(stmt));
  case ast::Stmt::Tag::For:
    return emitFor(cast<ast::ForStmt>(stmt));
  case ast::Stmt::Tag::While:
    return emitWhile(cast<ast::WhileStmt>(stmt));
  case ast::Stmt::Tag::Jump:
    return emitJump(cast<ast::JumpStmt>(stmt));
  case ast::Stmt::Tag::Return:
    return emitReturn(cast<ast::ReturnStmt>(stmt));
  case ast::Stmt::Tag::Block:
    return emitBracedBody(cast<ast::BlockStmt>(stmt));
  case ast::Stmt::Tag::Expr:
    emit(*cast<ast::ExprStmt>(stmt).expr);
  }
}

void IRGen::emitDeclaration(const ast::VarDecl &variable) {
  Kind kind = frontend.getKind(variable);
  Value value = emitAs(*variable.initializer, kind);
  builder.setLoc(variable.loc);
  if (!variable.shape.empty())
    value =
        builder.createValue(ops::Reshape, value, TensorType::get(frontend.context, variable.shape));
  values[&variable] = value;
  if (kind.isStruct())
    structLocals.push_back(&variable);
}

/// The result is computed first, and then the locals are destroyed: all but one that is returned.
void IRGen::emitReturn(const ast::ReturnStmt &exit) {
  Values results;
  if (exit.value)
    results.push_back(emit(*exit.value));
  const auto *returned = llvm::dyn_cast_if_present<ast::VariableExpr>(exit.value.get());
  emitDestructions(0, frontend.bindings.variables.lookup(returned));
  builder.setLoc(exit.loc);
  builder.create(ops::Return, results);
}

void IRGen::emitJump(const ast::JumpStmt &jump) {
  emitDestructions(firstLocalOfLoop);
  builder.setLoc(jump.loc);
  builder.create(jump.word == TokenKind::Break ? ops::Break : ops::Continue,
                 read(getAssigned(*innermostLoop)));
}

void IRGen::emitLoopBody(Block &block, const ast::Stmt &loop, const ast::BlockStmt &body) {
  llvm::SaveAndRestore<const ast::Stmt *> inside(innermostLoop, &loop);
  llvm::SaveAndRestore locals(firstLocalOfLoop, structLocals.size());
  emitRegion(block, &body, getAssigned(loop));
  guardFinalJump(builder, block);
}

void IRGen::emitRegion(Block &block, const ast::BlockStmt *body, Variables yielded) {
  Builder::InsertionGuard guard(builder);
  Location owner = builder.getLoc();
  builder.setInsertionPointToEnd(block);
  if (body)
    emitBracedBody(*body);
  builder.setLoc(owner);
  if (!hasJumped())
    builder.create(ops::Yield, read(yielded));
}

void IRGen::emitIf(const ast::IfStmt &branch) {
  // If both sides jump, there is nothing after the `if` to end the block with. So the else
  // side is emitted there instead.
  bool doBothLeave = ast::alwaysLeaves(branch);
  Variables assigned = doBothLeave ? Variables() : getAssigned(branch);
  Values before = read(getAssigned(branch));

  Value condition = emit(*branch.condition);
  builder.setLoc(branch.loc);
  Operation &op = builder.create(ops::If, condition, getTypesOf(assigned));
  emitRegion(op.getRegion(0).emplaceBlock(), branch.thenBlock.get(), assigned);
  bind(getAssigned(branch), before);
  emitRegion(op.getRegion(1).emplaceBlock(), doBothLeave ? nullptr : branch.elseBlock.get(),
             assigned);
  bind(assigned, op.getResults());
  if (doBothLeave)
    emitBracedBody(*branch.elseBlock);
}

/// The two bounds, and the step if there is one.
Values IRGen::emitRange(const ast::ForStmt &loop) {
  Values range;
  for (const ast::Expr *bound : {loop.lower.get(), loop.upper.get()})
    range.push_back(create(bound ? bound->loc : loop.loc, ops::CheckBound,
                           bound ? emit(*bound) : createNumber(loop.loc, 0)));
  if (loop.step)
    range.push_back(create(loop.step->loc, ops::CheckStep, emit(*loop.step)));
  return range;
}

/// A toy.for has no step. For a range that has one, it counts the turns from 0.
Values IRGen::countTurns(Location loc, ArrayRef<Value> range) {
  return {create(loc, ops::CheckBound, createNumber(loc, 0)),
          create(loc, ops::CheckBound, create(loc, ops::CountSteps, range))};
}

Value IRGen::takeSteps(Location loc, ArrayRef<Value> range, Block &body) {
  Builder::InsertionGuard guard(builder);
  builder.setInsertionPointToEnd(body);
  return create(loc, ops::TakeSteps, concatenate(range, body.getArgument(0)));
}

void IRGen::emitFor(const ast::ForStmt &loop) {
  Values range = emitRange(loop);
  Values operands = loop.step ? countTurns(loop.loc, range) : range;
  Variables assigned = getAssigned(loop);
  operands.append(read(assigned));
  SmallVector<Type> types = getTypesOf(assigned);

  builder.setLoc(loop.loc);
  Operation &op = builder.create(ops::For, operands, types);
  types.insert(types.begin(), frontend.getTensorKind().type);
  Block &body = op.getRegion().emplaceBlock(types);
  values[&loop.variable] =
      loop.step ? takeSteps(loop.variable.loc, range, body) : body.getArgument(0);
  bind(assigned, body.getArguments(1));
  emitLoopBody(body, loop, *loop.body);
  bind(assigned, op.getResults());
}

void IRGen::emitWhile(const ast::WhileStmt &loop) {
  Variables assigned = getAssigned(loop);
  SmallVector<Type> types = getTypesOf(assigned);
  builder.setLoc(loop.loc);
  Operation &op = builder.create(ops::While, read(assigned), types);
  builder.buildRegion(op.getRegion(0), types, ops::Condition, [&](ArrayRef<Value> carried) {
    bind(assigned, carried);
    Value condition = emit(*loop.condition);
    builder.setLoc(loop.loc);
    return concatenate(condition, carried);
  });
  Block &body = op.getRegion(1).emplaceBlock(types);
  bind(assigned, body.getArguments());
  emitLoopBody(body, loop, *loop.body);
  bind(assigned, op.getResults());
}

IRGen::Variables IRGen::getAssigned(const ast::Stmt &stmt) const {
  auto found = frontend.bindings.assigned.find(&stmt);
  return found == frontend.bindings.assigned.end() ? Variables() : found->second.getArrayRef();
}

SmallVector<Type> IRGen::getTypesOf(Variables variables) {
  SmallVector<Type> types;
  for (const ast::VarDecl *variable : variables)
    types.push_back(frontend.getKind(*variable).type);
  return types;
}

Values IRGen::read(Variables variables) const {
  Values result;
  for (const ast::VarDecl *variable : variables)
    result.push_back(values.lookup(variable));
  return result;
}

void IRGen::bind(Variables variables, ArrayRef<Value> newValues) {
  for (auto [variable, value] : llvm::zip_equal(variables, newValues))
    values[variable] = value;
}

} // namespace toy
