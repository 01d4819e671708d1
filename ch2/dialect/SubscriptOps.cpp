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
    hash =
        llvm::hash_combine(hash, subscript.kind, subscript.lower, subscript.upper, subscript.step);
  return hash;
}

void SubscriptsAttrStorage::print(raw_ostream &os) const {
  llvm::interleaveComma(subscripts, os << "[", [&](const Subscript &subscript) {
    constexpr StringLiteral Names[] = {"index", "window", "", "none", "..."};
    os << Names[subscript.kind];
    if (subscript.kind == Subscript::Slice)
      os << (subscript.lower ? "a:" : ":") << (subscript.upper ? "b" : "")
         << (subscript.step ? ":s" : "");
  });
  os << "]";
}

void SubscriptList::add(Subscript::Kind kind, Value lower, Value upper, Value step) {
  auto addBound = [&](Value bound) -> std::optional<unsigned> {
    if (!bound)
      return std::nullopt;
    bounds.push_back(bound);
    return bounds.size() - 1;
  };
  subscripts.push_back({kind, addBound(lower), addBound(upper), addBound(step)});
}

SmallVector<int64_t> getAxes(ArrayRef<Subscript::Kind> kinds) {
  auto takesAxis = [](Subscript::Kind kind) { return kind < Subscript::NewAxis; };
  SmallVector<int64_t> axes;
  for (int64_t next = 0; auto [i, kind] : llvm::enumerate(kinds)) {
    if (kind == Subscript::Ellipsis)
      next = -llvm::count_if(kinds.drop_front(i), takesAxis);
    axes.push_back(takesAxis(kind) ? next++ : next);
  }
  return axes;
}

static unsigned getFirstBound(Operation &op) {
  return op.is(ops::Update) ? unsigned(UpdateOp::Bounds) : unsigned(SliceOp::Bounds);
}

/// With the bounds as the numbers of operands.
static SmallVector<Subscript> getSubscripts(Operation &op) {
  SmallVector<Subscript> subscripts(op.get(attr::Subscripts));
  for (Subscript &subscript : subscripts)
    for (std::optional<unsigned> *bound : {&subscript.lower, &subscript.upper, &subscript.step})
      if (*bound)
        **bound += getFirstBound(op);
  return subscripts;
}

//===--- Checks ---===//

// A check is an operation of its own, with an effect. So the arithmetic around it stays pure, and
// the errors keep their order. Each gives the scalar that it checked, counted from the start of the
// axis.

static void verifyAxis(Operation &op) { requireAttr(op, attr::Axis); }

int64_t getCheckedAxisSize(const TypeQuery &query) {
  int64_t axis = query.op.get(attr::Axis);
  int64_t rank = std::ssize(query.getShape());
  if (axis < -rank || axis >= rank)
    fail("too many indices for shape " + formatShape(query.getShape()));
  return query.getShape()[axis < 0 ? axis + rank : axis];
}

static Type inferCheckIndex(const TypeQuery &query) {
  getCheckedAxisSize(query);
  if (ArrayRef<int64_t> shape = query.getShape(CheckIndexOp::Index); !shape.empty())
    fail("an index must be a scalar, but this has shape " + formatShape(shape) +
         "; to pick by positions use 'take', and by a condition 'where'");
  return query.getTensorType({});
}

static RuntimeValue checkIndex(const Evaluation &e) {
  double index = e.operands[CheckIndexOp::Index].number;
  return {.number = double(runtime::checkIndex(index, getCheckedAxisSize(e.query)))};
}

const ToyOp ops::CheckIndex({.name = "toy.check_index",
                             .operands = 2,
                             .traits = OnTensors,
                             .verify = verifyAxis,
                             .inferType = inferCheckIndex,
                             .evaluate = checkIndex});

static Type inferCheckWindow(const TypeQuery &query) {
  inferCheckIndex(query);
  int64_t size = getCheckedAxisSize(query);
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
  if (!runtime::isWhole(start) || start < 0 || start + length > double(getCheckedAxisSize(e.query)))
    runtime::failWindow(start, int64_t(length), getCheckedAxisSize(e.query));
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
  SmallVector<Subscript> subscripts = getSubscripts(op);
  auto kinds =
      llvm::map_to_vector(subscripts, [](const Subscript &subscript) { return subscript.kind; });
  require(llvm::count(kinds, Subscript::Ellipsis) <= 1, "can have only one '...'");
  for (auto [axis, subscript] : llvm::zip(getAxes(kinds), subscripts))
    require(isChecked(op, subscript, axis),
            "needs a check of this tensor's axis " + Twine(axis) + " as its subscript");
}

//===--- Text: %0[%1, %2:%3, %4 size %5] = %6 : T -> U ---===//

static void printSubscripted(Printer &printer, Operation &op) {
  printer << " " << op.getOperand() << "[";
  llvm::interleaveComma(getSubscripts(op), printer.getStream(), [&](const Subscript &subscript) {
    if (subscript.lower)
      printer << op.getOperand(*subscript.lower);
    constexpr StringLiteral Signs[] = {"", " size ", ":", "none", "..."};
    printer << Signs[subscript.kind];
    if (subscript.upper)
      printer << op.getOperand(*subscript.upper);
    if (subscript.step)
      printer << ":" << op.getOperand(*subscript.step);
  });
  printer << "]";
  if (op.is(ops::Update))
    printer << " = " << op.getOperand(UpdateOp::NewPart);
  printer << " : " << op.getOperand().getType() << " -> " << op.getResult().getType();
}

static void readSubscript(Reader &reader, SubscriptList &list) {
  auto readBound = [&] { return reader.isAt("%") ? reader.readOperand() : Value(); };
  if (reader.consumeWord("none"))
    return list.add(Subscript::NewAxis);
  if (reader.consume("..."))
    return list.add(Subscript::Ellipsis);
  Value lower = readBound();
  if (lower && reader.consumeWord("size"))
    return list.add(Subscript::Window, lower, reader.readOperand());
  if (lower && !reader.isAt(":"))
    return list.add(Subscript::Index, lower);
  reader.expect(":");
  Value upper = readBound();
  list.add(Subscript::Slice, lower, upper, reader.consume(":") ? reader.readOperand() : Value());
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
    return subscript.upper == operand || subscript.step == operand ||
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
  // Going backwards, a bound is an index, and a missing one lies just outside the axis.
  int64_t step = slice.step ? query.getStep(*slice.step) : 1;
  int64_t lower = getBound(slice.lower, step > 0 ? 0 : size - 1);
  text += ":";
  int64_t upper = getBound(slice.upper, step > 0 ? size : -1);
  text += slice.step ? ":" + std::to_string(step) : "";

  auto isInside = [&](int64_t bound) {
    return bound >= 0 && bound <= (step > 0 ? size : size - 1);
  };
  bool isInRange = isInside(lower) && (!slice.upper || isInside(upper));
  int64_t count = llvm::divideCeilSigned(upper - lower, step);
  if (!isInRange || count < 1)
    fail("slice " + text + (isInRange ? " is empty" : " is out of range") +
         " for an axis of size " + std::to_string(size) + " in shape " +
         formatShape(query.getShape()));
  return {.start = lower, .size = count, .step = count == 1 ? 1 : step};
}

SmallVector<AxisRange> getRanges(const TypeQuery &query) {
  ArrayRef<int64_t> shape = query.getShape();
  SmallVector<Subscript> subscripts = getSubscripts(query.op);
  auto taken = size_t(
      llvm::count_if(subscripts, [](const Subscript &s) { return s.kind < Subscript::NewAxis; }));
  if (taken > shape.size())
    fail("too many indices for shape " + formatShape(shape));
  // The axes that are left over stay whole: where the `...` stands, or else at the end.
  Subscript *rest =
      llvm::find_if(subscripts, [](const Subscript &s) { return s.kind == Subscript::Ellipsis; });
  subscripts.insert(rest == subscripts.end() ? rest : subscripts.erase(rest), shape.size() - taken,
                    Subscript());

  SmallVector<AxisRange> ranges;
  for (const Subscript &subscript : subscripts) {
    int64_t size = subscript.kind == Subscript::NewAxis ? 1 : shape.consume_front();
    if (subscript.kind == Subscript::NewAxis)
      ranges.push_back({.isNew = true});
    else if (subscript.kind == Subscript::Index)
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
  Shape strides = getStrides(e.query.getShape());
  for (size_t axis = 0; const AxisRange &range : ranges) {
    int64_t stride = range.isNew ? 0 : strides[axis++];
    window.start += stride * (range.startOperand ? int64_t(e.operands[*range.startOperand].number)
                                                 : range.start);
    if (!range.isDropped)
      window.strides.push_back(stride * range.step);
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
