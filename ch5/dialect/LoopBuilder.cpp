// Builds constants, index arithmetic, regions and run-time calls.
#include "ch5/dialect/LoopBuilder.h"

#include <cmath>

namespace toy {

LoopBuilder::LoopBuilder(Function function)
    : Rewriter(function.getContext()), f64(ScalarType::get(getContext(), ScalarKind::F64)),
      i1(ScalarType::get(getContext(), ScalarKind::I1)),
      i64(ScalarType::get(getContext(), ScalarKind::I64)),
      indexType(ScalarType::get(getContext(), ScalarKind::Index)), function(function) {
  for (Operation &op : function.getBody()) {
    if (!op.is(arith::Constant))
      break;
    constants[{op.getResult().getType(), op.getAttrs().get(attr::Value)}] = op.getResult();
    lastConstant = &op;
  }
}

Value LoopBuilder::getConstant(Type type, Attribute value) {
  Value &constant = constants[{type, value}];
  if (constant)
    return constant;
  InsertionGuard guard(*this);
  Location user = getLoc();
  if (lastConstant)
    setInsertionPointAfter(*lastConstant);
  else
    setInsertionPointToStart(function.getBody());
  setLoc(user);
  lastConstant = &create(arith::Constant, {}, type, {{attr::Value, value}});
  constant = lastConstant->getResult();
  return constant;
}

Value LoopBuilder::number(double value, Type like) {
  Context &context = getContext();
  Type type = like ? getScalarType(like) : f64;
  return getConstant(type, DenseElementsAttr::get(context, TensorType::get(context, {}),
                                                  getInfo(getElementType(type)).round(value)));
}

Value LoopBuilder::convert(Value value, ElementType to) {
  ElementType from = getElementType(value.getType());
  Type type = ScalarType::get(getContext(), to);
  if (from == to)
    return value;
  if (std::optional<double> constant = getFloatConstant(value))
    return number(*constant, type);
  if (int64_t lanes = getLanes(value.getType()); lanes > 1)
    type = VectorType::get(getContext(), lanes, type);
  return createValue(to < from ? arith::ExtF : arith::TruncF, value, type);
}

Values LoopBuilder::getIndices(ArrayRef<int64_t> values) {
  return Values(llvm::map_range(values, [&](int64_t value) { return index(value); }));
}

Value LoopBuilder::broadcast(Value scalar, int64_t lanes) {
  if (lanes == 1)
    return scalar;
  return createValue(vector::Broadcast, scalar,
                     VectorType::get(getContext(), lanes, scalar.getType()));
}

Value LoopBuilder::apply(const OpDefinition &definition, ArrayRef<Value> operands) {
  return createValue(definition, operands, operands.back().getType());
}

Value LoopBuilder::compare(Predicate predicate, Value a, Value b) {
  return createValue(isFloat(a.getType()) ? arith::CmpF : arith::CmpI, {a, b}, i1,
                     {{attr::Predicate, getIntegerAttr(int64_t(predicate))}});
}

Value LoopBuilder::add(Value a, Value b) {
  std::optional<int64_t> left = getIntegerConstant(a);
  std::optional<int64_t> right = getIntegerConstant(b);
  if (left && right)
    return index(*left + *right);
  if (left == 0 || right == 0)
    return left ? b : a;
  return apply(arith::AddI, {a, b});
}

Value LoopBuilder::subtract(Value a, Value b) {
  if (std::optional<int64_t> right = getIntegerConstant(b))
    return add(a, -*right);
  if (Operation *sum = getDefiningOp(a, arith::AddI); sum && sum->getOperand(BinaryOp::Lhs) == b)
    return sum->getOperand(BinaryOp::Rhs);
  return a == b ? index(0) : apply(arith::SubI, {a, b});
}

Value LoopBuilder::multiply(Value a, int64_t b) {
  if (std::optional<int64_t> left = getIntegerConstant(a))
    return index(int64_t(uint64_t(*left) * uint64_t(b)));
  return b == 1 ? a : apply(arith::MulI, {a, index(b)});
}

Value LoopBuilder::min(Value a, Value b) {
  std::optional<int64_t> left = getIntegerConstant(a);
  std::optional<int64_t> right = getIntegerConstant(b);
  return left && right ? index(std::min(*left, *right)) : apply(arith::MinSI, {a, b});
}

Value LoopBuilder::max(Value a, Value b) {
  std::optional<int64_t> left = getIntegerConstant(a);
  std::optional<int64_t> right = getIntegerConstant(b);
  return left && right ? index(std::max(*left, *right)) : apply(arith::MaxSI, {a, b});
}

Value LoopBuilder::multiply(Value a, Value b) {
  if (getIntegerConstant(a))
    std::swap(a, b);
  std::optional<int64_t> right = getIntegerConstant(b);
  return right ? multiply(a, *right) : apply(arith::MulI, {a, b});
}

Value LoopBuilder::divideRoundingUp(Value a, Value b) {
  std::optional<int64_t> left = getIntegerConstant(a);
  std::optional<int64_t> right = getIntegerConstant(b);
  if (left && right)
    return index(llvm::divideCeilSigned(*left, *right));
  return right == 1 ? a : apply(arith::DivUI, {add(a, add(b, -1)), b});
}

Value LoopBuilder::getProduct(ArrayRef<Value> factors) {
  Value product = index(1);
  for (Value factor : factors)
    product = multiply(product, factor);
  return product;
}

Value LoopBuilder::either(Value a, Value b) {
  if (!a || !b)
    return a ? a : b;
  return apply(arith::OrI, {a, b});
}

Value LoopBuilder::indexToFloat(Value value) {
  return createValue(arith::SIToFP, createValue(arith::IndexCast, value, i64), f64);
}

Value LoopBuilder::floatToIndex(Value value) {
  return createValue(arith::IndexCast, createValue(arith::FPToSI, value, i64), indexType);
}

Value LoopBuilder::clamp(Value value, double min, double max) {
  return apply(ops::Minimum, {apply(ops::Maximum, {value, number(min)}), number(max)});
}

Values LoopBuilder::delinearize(Value position, ArrayRef<int64_t> shape) {
  Values indices;
  for (auto [size, stride] : llvm::zip(shape, getStrides(shape))) {
    if (size == 1 || stride == 1) {
      indices.push_back(size == 1 ? index(0) : position);
      continue;
    }
    indices.push_back(apply(arith::DivUI, {position, index(stride)}));
    position = subtract(position, multiply(indices.back(), stride));
  }
  return indices;
}

/// Asking a tensor for its size would keep it alive, so this asks its maker if it can.
Values LoopBuilder::getExtents(Value shaped) {
  if (shaped.getType().isElement())
    return {};
  Values extents;
  Operation *maker = shaped.getDefiningOp();
  if (maker && isNest(*maker) && !Nest(*maker).getDestination())
    return Nest(*maker).getResultExtents();
  bool isGivenSizes =
      maker && llvm::is_contained({&nest::Empty, &nest::Load, &memref::Alloc, &memref::Alloca},
                                  &maker->getDefinition());
  for (unsigned given = 0; auto [axis, size] : llvm::enumerate(getShapeOf(shaped.getType())))
    if (size != Dynamic)
      extents.push_back(index(size));
    else if (isGivenSizes)
      extents.push_back(maker->getOperand(given++));
    else
      extents.push_back(createValue(shaped.getType().isa<TensorType>() ? nest::Dim : memref::Dim,
                                    {shaped, index(int64_t(axis))}, indexType));
  return extents;
}

Values LoopBuilder::getDynamic(Type type, ArrayRef<Value> extents) {
  Values dynamic;
  for (auto [size, extent] : llvm::zip_equal(getShapeOf(type), extents))
    if (size == Dynamic)
      dynamic.push_back(extent);
  return dynamic;
}

Shape LoopBuilder::getShapeFor(ArrayRef<Value> extents) {
  return Shape(llvm::map_range(
      extents, [](Value extent) { return getIntegerConstant(extent).value_or(Dynamic); }));
}

Value LoopBuilder::allocate(const OpDefinition &definition, ArrayRef<Value> extents,
                            ElementType type) {
  Type buffer = MemRefType::get(getContext(), getShapeFor(extents), type);
  return createValue(definition, getDynamic(buffer, extents), buffer);
}

Value LoopBuilder::allocateFor(Type type, ArrayRef<Value> extents) {
  return createValue(memref::Alloc, getDynamic(type, extents),
                     MemRefType::get(getContext(), getShapeOf(type), getElementType(type)));
}

Value LoopBuilder::load(Value buffer, ArrayRef<Value> indices) {
  return createValue(memref::Load, concatenate(buffer, indices), getScalarType(buffer.getType()));
}

Operation &LoopBuilder::store(Value element, Value buffer, ArrayRef<Value> indices) {
  return create(isFloat(element.getType()) ? memref::Store : vector::Store,
                concatenate({element, buffer}, indices));
}

void LoopBuilder::buildIf(Value condition, function_ref<void()> buildThen,
                          function_ref<void()> buildElse) {
  Operation &op = create(scf::If, condition);
  for (unsigned side : {0, 1})
    buildRegion(op.getRegion(side), {}, scf::Yield, [&](ArrayRef<Value>) {
      if (function_ref<void()> build = side == 0 ? buildThen : buildElse)
        build();
      return Values();
    });
}

Values LoopBuilder::buildFor(Value lower, Value upper, Value step, ArrayRef<Value> initial,
                             RegionBuilder buildBody) {
  Operation &op = create(scf::For, concatenate({lower, upper, step}, initial), getTypes(initial));
  buildRegion(op.getRegion(), getTypes(concatenate(lower, initial)), scf::Yield, buildBody);
  return op.getResults();
}

void LoopBuilder::buildElements(Operation &nest, size_t rank, ElementBuilder buildElement) {
  SmallVector<Type> types(rank, indexType);
  buildRegion(nest.getRegion(), types, nest::Yield, [&](ArrayRef<Value> arguments) {
    Values indices;
    for (auto [argument, extent] : llvm::zip(arguments, nest.getOperands()))
      indices.push_back(getIntegerConstant(extent) == 1 ? index(0) : argument);
    return Values{buildElement(indices)};
  });
}

Nest LoopBuilder::buildNest(ArrayRef<Value> extents, Type result, ElementBuilder buildElement) {
  Operation &op = create(nest::Compute, extents, result);
  buildElements(op, extents.size(), buildElement);
  return op;
}

Nest LoopBuilder::buildNest(ArrayRef<Value> extents, ArrayRef<Value> window,
                            ElementBuilder buildElement) {
  Type type = window.front().getType();
  Values operands = concatenate(extents, window);
  Operation &op = type.isa<MemRefType>() ? create(nest::ComputeInto, operands)
                                         : create(nest::Compute, operands, type);
  buildElements(op, extents.size(), buildElement);
  return op;
}

void LoopBuilder::makeReducing(Nest nest, Axes axes, Combiner combiner) {
  nest->setAttr(attr::Reducing, getIntegerAttr(int64_t(axes.bits)));
  nest->setAttr(attr::Combiner, getIntegerAttr(int64_t(combiner)));
}

Nest LoopBuilder::redirect(Nest nest, ArrayRef<Value> window) {
  return rebuild(*nest, concatenate(nest.getExtents(), window), {}, &nest::ComputeInto);
}

Values LoopBuilder::getWholeWindow(Value destination) {
  return concatenate(destination, Values(getShapeOf(destination.getType()).size(), index(0)));
}

Value LoopBuilder::getIdentity(Combiner combiner, Type like) {
  if (combiner == Combiner::Max || combiner == Combiner::Min)
    return number(combiner == Combiner::Max ? -INFINITY : INFINITY, like);
  return number(0, like);
}

Value LoopBuilder::combine(Combiner combiner, Value total, Value element) {
  if (combiner == Combiner::Max || combiner == Combiner::Min)
    return apply(combiner == Combiner::Max ? ops::Maximum : ops::Minimum, {total, element});
  return apply(ops::Add, {total, element});
}

Operation &LoopBuilder::callRuntime(StringRef name, ArrayRef<Value> arguments,
                                    std::optional<StringRef> text, ArrayRef<Type> results) {
  Context &context = getContext();
  SmallVector<Type> inputs = getTypes(arguments);
  for (Type &input : inputs)
    if (input.isa<TensorType>() || (input.isa<MemRefType>() && input.cast<MemRefType>().isRanked()))
      input = TensorType::getUnranked(context, getElementType(input));
  FunctionType type = FunctionType::get(context, inputs, results);

  Module &module = *function.getParent();
  std::string symbol = name.str();
  for (unsigned i = 1; module.lookup(symbol) && module.lookup(symbol).getType() != type; ++i)
    symbol = (name + "." + Twine(i)).str();
  if (!module.lookup(symbol))
    module.push_back(Function::create(context, getLoc(), symbol, type));
  assert(module.lookup(symbol).isDeclaration() && "only a public function keeps its name");

  Operation &call = createCall(func::Call, module.lookup(symbol), arguments);
  if (text)
    call.setAttr(attr::Text, getStringAttr(*text));
  return call;
}

} // namespace toy
