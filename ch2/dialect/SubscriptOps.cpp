// The operations behind `x[...]`: the checks of its indices, reading a part, and changing one.
#include "ch2/dialect/Subscripts.h"
#include "ch2/interp/Handlers.h"
#include "ch2/text/Printer.h"
#include "ch2/text/Reader.h"
#include "common/runtime/Checks.h"
#include "common/runtime/Error.h"

namespace toy {

llvm::hash_code SubscriptsAttrStorage::hash(Key key) {
  llvm::hash_code hash = 0;
  for (const Subscript &subscript : key)
    hash = llvm::hash_combine(hash, subscript.kind, subscript.lower, subscript.upper);
  return hash;
}

void SubscriptsAttrStorage::print(raw_ostream &os) const {
  llvm::interleaveComma(subscripts, os << "[", [&](const Subscript &subscript) {
    if (subscript.kind == Subscript::Slice)
      os << (subscript.lower ? "a:" : ":") << (subscript.upper ? "b" : "");
    else
      os << (subscript.kind == Subscript::Index ? "index" : "window");
  });
  os << "]";
}

void SubscriptList::add(Subscript::Kind kind, Value lower, Value upper) {
  auto addBound = [&](Value bound) -> std::optional<unsigned> {
    if (!bound)
      return std::nullopt;
    bounds.push_back(bound);
    return bounds.size() - 1;
  };
  subscripts.push_back({kind, addBound(lower), addBound(upper)});
}

static unsigned getFirstBound(Operation &op) {
  return op.is(ops::Update) ? unsigned(UpdateOp::Bounds) : unsigned(SliceOp::Bounds);
}

/// With the bounds as the numbers of operands.
static SmallVector<Subscript> getSubscripts(Operation &op) {
  SmallVector<Subscript> subscripts(op.get(attr::Subscripts));
  for (Subscript &subscript : subscripts)
    for (std::optional<unsigned> *bound : {&subscript.lower, &subscript.upper})
      if (*bound)
        **bound += getFirstBound(op);
  return subscripts;
}

//===--- Checks ---===//

// A check is an operation of its own, with an effect. So the arithmetic around it stays pure, and
// the errors keep their order. Each gives the scalar that it checked, counted from the start of the
// axis.

static void verifyAxis(Operation &op) {
  require(requireAttr(op, attr::Axis).getValue() >= 0, "needs an axis from 0 up");
}

static Type inferCheckIndex(const TypeQuery &query) {
  if (query.op.get(attr::Axis) >= int64_t(query.getShape().size()))
    fail("too many indices for shape " + formatShape(query.getShape()));
  query.requireScalar(CheckIndexOp::Index, "an index");
  return query.getTensorType({});
}

static int64_t getCheckedAxisSize(const Evaluation &e) {
  return e.query.getShape()[e.getOp().get(attr::Axis)];
}

static RuntimeValue checkIndex(const Evaluation &e) {
  double index = e.operands[CheckIndexOp::Index].number;
  auto size = double(getCheckedAxisSize(e));
  if (!runtime::isWhole(index) || index < -size || index >= size)
    runtime::failIndex(index, int64_t(size));
  return {.number = index < 0 ? index + size : index};
}

const ToyOp ops::CheckIndex({.name = "toy.check_index",
                             .operands = 2,
                             .traits = OnTensors,
                             .verify = verifyAxis,
                             .inferType = inferCheckIndex,
                             .evaluate = checkIndex});

static Type inferCheckWindow(const TypeQuery &query) {
  inferCheckIndex(query);
  int64_t size = query.getShape()[query.op.get(attr::Axis)];
  int64_t length = query.getStaticInteger(CheckIndexOp::Length, "a window's length");
  if (length < 1 || length > size)
    fail("a window of length " + std::to_string(length) +
         (length < 1 ? " is empty" : " is out of range") + " for an axis of size " +
         std::to_string(size) + " in shape " + formatShape(query.getShape()));
  return query.getTensorType({});
}

static RuntimeValue checkWindow(const Evaluation &e) {
  double start = e.operands[CheckIndexOp::Index].number;
  double length = e.operands[CheckIndexOp::Length].number;
  if (!runtime::isWhole(start) || start < 0 || start + length > double(getCheckedAxisSize(e)))
    runtime::failWindow(start, int64_t(length), getCheckedAxisSize(e));
  return e.operands[CheckIndexOp::Index];
}

const ToyOp ops::CheckWindow({.name = "toy.check_window",
                              .operands = 3,
                              .traits = OnTensors,
                              .verify = verifyAxis,
                              .needsStatic = staticFrom<CheckIndexOp::Length>,
                              .inferType = inferCheckWindow,
                              .evaluate = checkWindow});

static bool isChecked(Operation &op, const Subscript &subscript, int64_t axis) {
  if (subscript.kind == Subscript::Slice || !subscript.lower)
    return true;
  Operation *check = getDefiningOp(op.getOperand(*subscript.lower),
                                   subscript.upper ? ops::CheckWindow : ops::CheckIndex);
  return check && check->getOperand(CheckIndexOp::Tensor) == op.getOperand(SliceOp::Tensor) &&
         check->get(attr::Axis) == axis &&
         (!subscript.upper ||
          check->getOperand(CheckIndexOp::Length) == op.getOperand(*subscript.upper));
}

/// No index may escape its check.
static void verifySubscripts(Operation &op) {
  requireAttr(op, attr::Subscripts);
  for (auto [axis, subscript] : llvm::enumerate(getSubscripts(op)))
    require(isChecked(op, subscript, int64_t(axis)),
            "needs a check of this tensor's axis " + Twine(axis) + " as its subscript");
}

//===--- Text: %0[%1, %2:%3, %4 size %5] = %6 : T -> U ---===//

static void printSubscripted(Printer &printer, Operation &op) {
  printer << " " << op.getOperand() << "[";
  llvm::interleaveComma(getSubscripts(op), printer.getStream(), [&](const Subscript &subscript) {
    if (subscript.lower)
      printer << op.getOperand(*subscript.lower);
    if (subscript.kind != Subscript::Index)
      printer << (subscript.kind == Subscript::Window ? " size " : ":");
    if (subscript.upper)
      printer << op.getOperand(*subscript.upper);
  });
  printer << "]";
  if (op.is(ops::Update))
    printer << " = " << op.getOperand(UpdateOp::NewPart);
  printer << " : " << op.getOperand().getType() << " -> " << op.getResult().getType();
}

static void readSubscript(Reader &reader, SubscriptList &list) {
  auto readBound = [&] { return reader.isAt("%") ? reader.readOperand() : Value(); };
  Value lower = readBound();
  if (lower && reader.consumeWord("size"))
    return list.add(Subscript::Window, lower, reader.readOperand());
  if (lower && !reader.isAt(":"))
    return list.add(Subscript::Index, lower);
  reader.expect(":");
  list.add(Subscript::Slice, lower, readBound());
}

template <bool IsUpdate> static void readSubscripted(Reader &reader, OperationState &state) {
  state.operands = {reader.readOperand()};
  SubscriptList list;
  reader.expect("[");
  reader.readList("]", [&] { readSubscript(reader, list); });
  if (IsUpdate) {
    reader.expect("=");
    state.operands.push_back(reader.readOperand());
  }
  state.operands.append(list.bounds);
  state.attributes.set(attr::Subscripts, SubscriptsAttr::get(reader.getContext(), list.subscripts));
  reader.expect(":");
  reader.readTypeOf(state.operands.front());
  reader.expect("->");
  state.resultTypes = {reader.readType()};
}

constexpr OpSyntax SliceSyntax{printSubscripted, readSubscripted<false>};
constexpr OpSyntax UpdateSyntax{printSubscripted, readSubscripted<true>};

//===--- Types ---===//

static bool isStaticBound(Operation &op, unsigned operand) {
  return llvm::any_of(getSubscripts(op), [&](const Subscript &subscript) {
    return subscript.upper == operand ||
           (subscript.lower == operand && subscript.kind == Subscript::Slice);
  });
}

static AxisRange getSliceRange(const TypeQuery &query, const Subscript &slice, int64_t size) {
  std::string text;
  auto getBound = [&](std::optional<unsigned> operand, int64_t missing) {
    if (!operand)
      return missing;
    int64_t bound = query.getStaticInteger(*operand, "a slice bound",
                                           "; only a window, x[e : e + n], can move");
    text += std::to_string(bound);
    return bound < 0 ? bound + size : bound;
  };
  int64_t lower = getBound(slice.lower, 0);
  text += ":";
  int64_t upper = getBound(slice.upper, size);

  bool isInRange = std::min(lower, upper) >= 0 && std::max(lower, upper) <= size;
  if (!isInRange || lower >= upper)
    fail("slice " + text + (isInRange ? " is empty" : " is out of range") +
         " for an axis of size " + std::to_string(size) + " in shape " +
         formatShape(query.getShape()));
  return {.start = lower, .size = upper - lower};
}

SmallVector<AxisRange> getRanges(const TypeQuery &query) {
  ArrayRef<int64_t> shape = query.getShape();
  SmallVector<Subscript> subscripts = getSubscripts(query.op);
  if (subscripts.size() > shape.size())
    fail("too many indices for shape " + formatShape(shape));
  subscripts.resize(shape.size());

  SmallVector<AxisRange> ranges;
  for (auto [subscript, size] : llvm::zip(subscripts, shape)) {
    if (subscript.kind == Subscript::Index)
      ranges.push_back({.isDropped = true, .startOperand = subscript.lower});
    else if (subscript.kind == Subscript::Window && subscript.upper)
      ranges.push_back({.size = query.getStaticInteger(*subscript.upper, "a window's length"),
                        .startOperand = subscript.lower});
    else
      ranges.push_back(getSliceRange(query, subscript, size));
  }
  return ranges;
}

static Shape getKeptShape(ArrayRef<AxisRange> ranges) {
  Shape shape;
  for (const AxisRange &range : ranges)
    if (!range.isDropped)
      shape.push_back(range.size);
  return shape;
}

static Type inferSlice(const TypeQuery &query) {
  return query.getTensorType(getKeptShape(getRanges(query)));
}

static Type inferUpdate(const TypeQuery &query) {
  Shape place = getKeptShape(getRanges(query));
  ArrayRef<int64_t> value = query.getShape(UpdateOp::NewPart);
  while (value.size() > place.size() && value.front() == 1)
    value = value.drop_front();
  if (broadcast(value, place) != place)
    fail("cannot assign shape " + formatShape(query.getShape(UpdateOp::NewPart)) +
         " to a place of shape " + formatShape(place));
  return query.getTensorType(query.getShape(UpdateOp::Tensor));
}

//===--- Meaning ---===//

namespace {
/// The part of a tensor that subscripts pick, in the terms of forEachOffset.
struct Window {
  Shape strides;
  int64_t start = 0;
};
} // namespace

static Window getWindow(const Evaluation &e, ArrayRef<AxisRange> ranges) {
  Window window;
  for (auto [range, stride] : llvm::zip(ranges, getStrides(e.query.getShape()))) {
    window.start += stride * (range.startOperand ? int64_t(e.operands[*range.startOperand].number)
                                                 : range.start);
    if (!range.isDropped)
      window.strides.push_back(stride);
  }
  return window;
}

static RuntimeValue evaluateSlice(const Evaluation &e) {
  Window window = getWindow(e, getRanges(e.query));
  return gather(e.operands[SliceOp::Tensor], e.shape, window.strides, window.start);
}

static RuntimeValue evaluateUpdate(const Evaluation &e) {
  SmallVector<AxisRange> ranges = getRanges(e.query);
  Window window = getWindow(e, ranges);
  Shape placeShape = getKeptShape(ranges);
  RuntimeValue value = broadcastTo(e.operands[UpdateOp::NewPart], placeShape);
  const double *next = getElements(value).data();

  RuntimeValue result = e.operands.take(UpdateOp::Tensor);
  llvm::MutableArrayRef<double> elements = getMutableElements(result);
  forEachOffset(placeShape, window.strides, window.start,
                [&](int64_t offset) { elements[offset] = *next++; });
  return result;
}

const ToyOp ops::Slice({.name = "toy.slice",
                        .operands = atLeast(1),
                        .traits = Pure | OnTensors,
                        .verify = verifySubscripts,
                        .syntax = &SliceSyntax,
                        .needsStatic = isStaticBound,
                        .inferType = inferSlice,
                        .evaluate = evaluateSlice});

/// Gives a changed copy of its tensor.
const ToyOp ops::Update({.name = "toy.update",
                         .operands = atLeast(2),
                         .traits = Pure | OnTensors,
                         .verify = verifySubscripts,
                         .syntax = &UpdateSyntax,
                         .needsStatic = isStaticBound,
                         .inferType = inferUpdate,
                         .evaluate = evaluateUpdate});

} // namespace toy
