// Emits expressions. No shape is known yet, so nearly every result is a `tensor<*xf64>`.
#include "ch2/dialect/Ops.h"
#include "ch2/frontend/IRGen.h"
#include "ch2/frontend/Seams.h"
#include "common/runtime/Npy.h"

#include "llvm/Support/FileSystem.h"

#include <array>
#include <map>

namespace toy {

const OpDefinition &getOperatorOp(TokenKind op) {
  using enum TokenKind;
  static const std::map<TokenKind, const OpDefinition *> Table = {
      {Plus, &ops::Add},       {PlusEqual, &ops::Add},   {Minus, &ops::Sub},
      {MinusEqual, &ops::Sub}, {Star, &ops::Mul},        {StarEqual, &ops::Mul},
      {Slash, &ops::Div},      {SlashEqual, &ops::Div},  {Percent, &ops::Mod},
      {At, &ops::MatMul},      {Less, &ops::Lt},         {LessEqual, &ops::Le},
      {Greater, &ops::Gt},     {GreaterEqual, &ops::Ge}, {EqualEqual, &ops::Eq},
      {NotEqual, &ops::Ne}};
  return *Table.at(op);
}

Value IRGen::create(Location loc, const OpDefinition &definition, ArrayRef<Value> operands,
                    AttributeList attributes) {
  builder.setLoc(loc);
  if (!llvm::all_of(operands, [](Value operand) { return operand.getType().isa<TensorType>(); }))
    return frontend.language.structs->emitOnFields(*this, definition, operands);
  if (definition.results.isExactly(0)) {
    builder.create(definition, operands, {}, std::move(attributes));
    return {};
  }
  Value result = builder.createValue(definition, operands, frontend.getTensorKind().type,
                                     std::move(attributes));
  if (givesStatic(*result.getDefiningOp(),
                  [&](Value operand) { return mayBeStatic.contains(operand); }))
    mayBeStatic.insert(result);
  return result;
}

Value IRGen::createNumber(Location loc, double number) {
  builder.setLoc(loc);
  Value constant = createScalar(builder, number);
  mayBeStatic.insert(constant);
  return constant;
}

Values IRGen::emitAll(ArrayRef<ast::ExprPtr> exprs) {
  Values results;
  for (const ast::ExprPtr &expr : exprs)
    results.push_back(emit(*expr));
  return results;
}

Value IRGen::emitAs(const ast::Expr &expr, Kind kind) {
  if (const auto *literal = dyn_cast<ast::StructLiteral>(&expr))
    return frontend.language.structs->emitLiteral(*this, *literal, kind);
  return emit(expr);
}

Value IRGen::emit(const ast::Expr &expr) {
  if (Value value = emittedAhead.lookup(&expr))
    return value;
  // However long a literal of numbers is, it is one operation.
  if (std::optional<ast::NumericLiteral> literal = ast::getNumericLiteral(expr)) {
    if (literal->shape.empty())
      return createNumber(expr.loc, literal->elements.front());
    builder.setLoc(expr.loc);
    auto type = TensorType::get(frontend.context, literal->shape);
    return createConstant(builder,
                          DenseElementsAttr::get(frontend.context, type, literal->elements));
  }
  if (const auto *use = dyn_cast<ast::VariableExpr>(&expr)) {
    const ast::VarDecl *variable = frontend.bindings.variables.lookup(use);
    auto constant = frontend.bindings.constants.find(variable);
    return constant == frontend.bindings.constants.end() ? values.lookup(variable)
                                                         : createNumber(expr.loc, constant->second);
  }
  if (const auto *call = dyn_cast<ast::CallExpr>(&expr))
    return emitCall(*call);
  if (const OpDefinition *definition = getOperation(expr, frontend.bindings))
    return create(expr.loc, *definition, emitAll(expr.children));
  if (const auto *binary = dyn_cast<ast::BinaryExpr>(&expr))
    return emitShortCircuit(*binary);
  if (isa<ast::TensorLiteral>(expr))
    return create(expr.loc, ops::Stack, emitAll(expr.children));
  if (isa<ast::StructLiteral>(expr))
    return emitAs(expr, frontend.getKind(expr));
  return emitRead(emitPath(expr).back());
}

/// `a && b` is `if a { b != 0 } else { 0 }`, and `a || b` is `if a { 1 } else { b != 0 }`.
Value IRGen::emitShortCircuit(const ast::BinaryExpr &binary) {
  Value result = create(binary.loc, ops::If, emit(binary.getLeft()));
  Builder::InsertionGuard guard(builder);
  bool isAnd = binary.op == TokenKind::AndAnd;
  for (bool isLeftTrue : {true, false}) {
    Region &region = result.getDefiningOp()->getRegion(isLeftTrue ? 0 : 1);
    builder.setInsertionPointToEnd(region.emplaceBlock());
    Value answer = isLeftTrue == isAnd ? create(binary.loc, ops::Truth, emit(binary.getRight()))
                                       : createNumber(binary.loc, isLeftTrue ? 1 : 0);
    builder.create(ops::Yield, answer);
  }
  return result;
}

Value IRGen::emitCall(const ast::CallExpr &call) {
  if (const OpDefinition *builtin = frontend.bindings.builtins.lookup(&call))
    return emitBuiltin(call, *builtin);
  if (call.isLaunch())
    return frontend.language.targets->emitLaunch(*this, call);
  Values arguments = emitAll(call.getArguments());
  builder.setLoc(call.loc);
  if (call.isGradient())
    return frontend.language.gradients->emit(*this, call, arguments);
  return emitCall(*frontend.bindings.callees.lookup(&call), arguments);
}

Value IRGen::emitCall(const ast::FunctionDecl &callee, ArrayRef<Value> arguments) {
  Function function = getFunction(callee);
  Operation &call = builder.create(ops::GenericCall, arguments, function.getType().getResults(),
                                   {{attr::Callee, builder.getStringAttr(function.getName())}});
  return call.getNumResults() > 0 ? call.getResult() : Value();
}

Value IRGen::emitBuiltin(const ast::CallExpr &call, const OpDefinition &builtin) {
  ArrayRef<ast::ExprPtr> arguments = call.getArguments();
  if (&builtin == &ops::Print) {
    emitPrint(call);
    return {};
  }
  if (&builtin == &ops::Printf) {
    const auto &format = cast<ast::StringExpr>(*arguments.consume_front());
    return create(call.loc, builtin, emitAll(arguments),
                  {{attr::Format, builder.getStringAttr(format.value)}});
  }
  if (builtin.traits & TakesAxis)
    return emitAlongAxis(call, builtin);
  if (builtin.traits & TakesPath) {
    const auto &path = cast<ast::StringExpr>(*arguments.consume_front());
    Values operands =
        arguments.empty() && &builtin == &ops::Load ? emitShapeOfFile(path) : emitAll(arguments);
    return create(call.loc, builtin, operands, {{attr::Path, builder.getStringAttr(path.value)}});
  }
  Values operands = emitAll(arguments);
  if (&builtin == &ops::Random)
    operands.front() = create(arguments.front()->loc, ops::CheckSeed, operands.front());
  bool reversesAxes = &builtin == &ops::Permute && operands.size() == 1;
  return create(call.loc, reversesAxes ? ops::Transpose : builtin, operands);
}

Value IRGen::emitAlongAxis(const ast::CallExpr &call, const OpDefinition &builtin) {
  Values operands;
  Value keepsDims;
  for (const ast::ExprPtr &argument : call.getArguments()) {
    const auto *keyword = dyn_cast<ast::KeywordExpr>(argument.get());
    Value value = emit(keyword ? keyword->getValue() : *argument);
    (keyword && keyword->name == "keepdims" ? keepsDims : operands.emplace_back()) = value;
  }
  if (&builtin == &ops::Concat && !ast::findKeyword(call, "axis"))
    operands.push_back(createNumber(call.loc, 0));
  Value result = create(call.loc, builtin, operands);
  if (!keepsDims)
    return result;
  return create(
      call.loc, ops::KeepDims,
      concatenate({result, operands.front(), keepsDims}, ArrayRef(operands).drop_front()));
}

void IRGen::emitPrint(const ast::CallExpr &call) {
  Values operands;
  SmallVector<std::string> pieces(1);
  for (const ast::ExprPtr &argument : call.children) {
    if (const auto *string = dyn_cast<ast::StringExpr>(argument.get())) {
      pieces.back() += string->value + (argument == call.children.back() ? "" : " ");
    } else {
      operands.push_back(emit(*argument));
      pieces.emplace_back();
    }
  }
  SmallVector<Attribute> text;
  for (const std::string &piece : pieces)
    text.push_back(builder.getStringAttr(piece));
  AttributeList attributes;
  if (operands.empty() || operands.size() < call.children.size())
    attributes.set(attr::Texts, ArrayAttr::get(frontend.context, text));
  create(call.loc, ops::Print, operands, attributes);
}

Values IRGen::emitShapeOfFile(const ast::StringExpr &path) {
  Values dimensions;
  try {
    for (int64_t size : runtime::readNpyShape(path.value))
      dimensions.push_back(createNumber(path.loc, double(size)));
  } catch (const ProgramError &error) {
    std::string message = error.what();
    if (!llvm::sys::fs::exists(path.value))
      message += " (with no dimensions, 'load' reads the shape at compile time)";
    frontend.diagnostics.error(path.loc, message);
  }
  return dimensions;
}

} // namespace toy
