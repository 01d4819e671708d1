// Emits struct literals, fields and arithmetic, and the destructor calls at the end of a scope.
#include "ch2/frontend/IRGen.h"
#include "ch3/StructOps.h"
#include "ch3/Structs.h"

namespace toy {

/// Null unless the expression is all numbers.
static Attribute getConstantValue(Context &context, const ast::Expr &expr) {
  if (std::optional<ast::NumericLiteral> literal = ast::getNumericLiteral(expr))
    return DenseElementsAttr::get(context, TensorType::get(context, literal->shape),
                                  literal->elements);
  if (!isa<ast::StructLiteral>(expr))
    return {};
  SmallVector<Attribute> fields;
  for (const ast::ExprPtr &field : expr.children)
    if (!fields.emplace_back(getConstantValue(context, *field)))
      return {};
  return ArrayAttr::get(context, fields);
}

Value Structs::emitLiteral(IRGen &gen, const ast::StructLiteral &literal, Kind kind) {
  if (holdTooManyTensors(getFieldTypes(kind.type)))
    throw LocatedError(literal.loc,
                       "this makes a struct with more than the limit of 10,000 tensors");
  gen.builder.setLoc(literal.loc);
  if (Attribute value = getConstantValue(gen.frontend.context, literal))
    return gen.builder.createValue(ops::StructConstant, {}, kind.type,
                                   {{attr::FieldValues, value}});

  Values fields;
  for (auto [i, field] : llvm::enumerate(literal.children))
    fields.push_back(kind.decl ? gen.emitAs(*field, gen.frontend.getKind(kind.decl->fields[i]))
                               : gen.emit(*field));
  gen.builder.setLoc(literal.loc);
  return gen.builder.createValue(ops::StructMake, fields, kind.type);
}

Value Structs::emitGetField(IRGen &gen, Value base, const ast::FieldExpr &field) {
  gen.builder.setLoc(field.loc);
  return createStructAccess(gen.builder, base, getFieldIndex(gen.frontend, field));
}

Value Structs::emitSetField(IRGen &gen, Value base, const ast::FieldExpr &field, Value value) {
  Attribute index = gen.builder.getIntegerAttr(int64_t(getFieldIndex(gen.frontend, field)));
  return gen.builder.createValue(ops::StructInsert, {base, value}, base.getType(),
                                 {{attr::Field, index}});
}

Values Structs::emitParts(IRGen &gen, Value whole) {
  Values parts;
  for (size_t i : llvm::seq(getFieldTypes(whole.getType()).size()))
    parts.push_back(createStructAccess(gen.builder, whole, i));
  return parts;
}

/// `IRGen::create` comes back here for a field that is a struct. So the IR has only tensor
/// arithmetic.
Value Structs::emitOnFields(IRGen &gen, const OpDefinition &definition, ArrayRef<Value> operands) {
  Location loc = gen.builder.getLoc();
  Value first = *llvm::find_if(operands, [](Value operand) { return isStruct(operand.getType()); });
  Values results;
  for (size_t i : llvm::seq(getFieldTypes(first.getType()).size())) {
    Values fields(operands);
    for (Value &field : fields)
      field = isStruct(field.getType()) ? createStructAccess(gen.builder, field, i) : field;
    results.push_back(gen.create(loc, definition, fields));
  }
  if (&definition != &ops::Sum)
    return results.empty() ? first
                           : gen.builder.createValue(ops::StructMake, results, first.getType());
  Value total = results.empty() ? gen.createNumber(loc, 0) : results.front();
  for (size_t i = 1; i < results.size(); ++i)
    total = gen.create(loc, ops::Add, {total, results[i]});
  return total;
}

/// These are ordinary calls, so no later chapter needs to know about destructors. And since only
/// `return` moves a struct, whether a variable still owns one never has to be tested at run time.
void Structs::emitDestruction(IRGen &gen, Value value, Kind kind) {
  if (!isOwned(kind))
    return;
  if (!kind.decl->destructors.empty())
    gen.emitCall(kind.decl->destructors.front(), value);
  for (size_t i = kind.decl->fields.size(); i-- > 0;)
    if (Kind field = gen.frontend.getKind(kind.decl->fields[i]); isOwned(field))
      emitDestruction(gen, createStructAccess(gen.builder, value, i), field);
}

} // namespace toy
