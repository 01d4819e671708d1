// The operations behind `x[...]`: the checks of its indices, reading a part, and changing one.
#include "ch2/dialect/Subscripts.h"
#include "ch2/interp/Handlers.h"
#include "ch2/text/Printer.h"
#include "ch2/text/Reader.h"
#include "common/runtime/Checks.h"
#include "common/runtime/Error.h"

namespace toy {

void SubscriptsAttrStorage::print(raw_ostream &os) const {
  llvm::interleaveComma(value, os << "[", [&](const Subscript &subscript) {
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

SmallVector<Subscript> getSubscripts(Operation &op) {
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

unsigned getCheckedAxis(const TypeQuery &query) {
  int64_t axis = query.op.get(attr::Axis);
  int64_t rank = std::ssize(query.getShape());
  if (axis < -rank || axis >= rank)
    fail("too many indices for shape " + query.format());
  return axis < 0 ? axis + rank : axis;
}

static int64_t getCheckedAxisSize(const TypeQuery &query) {
  return query.getShape()[getCheckedAxis(query)];
}

static Type inferCheckIndex(const TypeQuery &query) {
  getCheckedAxis(query);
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

static std::string describeAxis(const TypeQuery &query, int64_t size) {
  return "an axis of size " + formatSize(size) + " in shape " + query.format();
}

std::string explainLongWindow(const TypeQuery &query) {
  return "a window of length " + formatSize(query.getInteger(CheckIndexOp::Length)) +
         " is out of range for " + describeAxis(query, getCheckedAxisSize(query));
}

static Type inferCheckWindow(const TypeQuery &query) {
  inferCheckIndex(query);
  if (int64_t length = query.getInteger(CheckIndexOp::Length);
      length != Dynamic && length > getCheckedAxisSize(query))
    fail(explainLongWindow(query));
  return query.getTensorType({});
}

static RuntimeValue checkWindow(const Evaluation &e) {
  double start = e.operands[CheckIndexOp::Index].number;
  double length = e.operands[CheckIndexOp::Length].number;
  if (!runtime::isWhole(start) || std::min(start, start + length) < 0 ||
      std::max(start, start + length) > double(getCheckedAxisSize(e.query)))
    runtime::failWindow(start, int64_t(length), getCheckedAxisSize(e.query));
  return e.operands[CheckIndexOp::Index];
}

const ToyOp ops::CheckWindow({.name = "toy.check_window",
                              .operands = 3,
                              .traits = OnTensors,
                              .verify = verifyAxis,
                              .getSizeRole =
                                  [](Operation &, unsigned operand) {
                                    return operand == CheckIndexOp::Length ? "a window's length"
                                                                           : nullptr;
                                  },
                              .inferType = inferCheckWindow,
                              .evaluate = checkWindow});

static Value lookThroughCheck(Value size) {
  Operation *check = getDefiningOp(size, ops::CheckSize);
  return check ? check->getOperand() : size;
}

static bool isChecked(Operation &op, const Subscript &subscript, int64_t axis) {
  if (subscript.kind == Subscript::Slice || !subscript.lower)
    return true;
  Operation *check = getDefiningOp(op.getOperand(*subscript.lower),
                                   subscript.upper ? ops::CheckWindow : ops::CheckIndex);
  return check && check->getOperand(CheckIndexOp::Tensor) == op.getOperand(SliceOp::Tensor) &&
         check->get(attr::Axis) == axis &&
         (!subscript.upper || lookThroughCheck(check->getOperand(CheckIndexOp::Length)) ==
                                  lookThroughCheck(op.getOperand(*subscript.upper)));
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

static bool isStep(Operation &op, unsigned operand) {
  return llvm::any_of(getSubscripts(op),
                      [&](const Subscript &subscript) { return subscript.step == operand; });
}

static const char *getRoleOfBound(Operation &op, unsigned operand) {
  for (const Subscript &subscript : getSubscripts(op)) {
    if (subscript.kind == Subscript::Window && subscript.upper == operand)
      return "a window's length";
    if (subscript.kind == Subscript::Slice &&
        (subscript.lower == operand || subscript.upper == operand))
      return "a slice bound";
  }
  return nullptr;
}

std::string explainBadSlice(const TypeQuery &query, const Subscript &slice, int64_t size) {
  auto format = [&](std::optional<unsigned> bound) {
    return bound ? formatSize(query.getInteger(*bound)) : "";
  };
  return "slice " + format(slice.lower) + ":" + format(slice.upper) +
         (slice.step ? ":" + std::to_string(query.getStep(*slice.step)) : "") +
         " is out of range for " + describeAxis(query, size);
}

static AxisRange getSliceRange(const TypeQuery &query, const Subscript &slice, int64_t size) {
  // Going backwards, a bound is an index, and a missing one lies just outside the axis.
  int64_t step = slice.step ? query.getStep(*slice.step) : 1;
  auto getBound = [&](std::optional<unsigned> operand, int64_t missing) {
    int64_t bound = operand ? query.getInteger(*operand) : missing;
    if (!operand || bound == Dynamic || size == Dynamic)
      return bound;
    bound += bound < 0 ? size : 0;
    if (bound < 0 || bound > (step > 0 ? size : size - 1))
      fail(explainBadSlice(query, slice, size));
    return bound;
  };
  int64_t lower = getBound(slice.lower, step > 0 ? 0 : size - 1);
  int64_t upper = getBound(slice.upper, step > 0 ? size : -1);

  if (size == Dynamic || lower == Dynamic || upper == Dynamic) {
    bool isWindow = !slice.step && 0 <= lower && lower <= upper && upper != Dynamic;
    return {.size = isWindow ? upper - lower : Dynamic, .step = step, .isLate = true};
  }
  int64_t count = std::max<int64_t>(0, llvm::divideCeilSigned(upper - lower, step));
  return {.start = lower, .size = count, .step = count == 1 ? 1 : step};
}

SmallVector<AxisRange> getRanges(const TypeQuery &query) {
  ArrayRef<int64_t> shape = query.getShape();
  SmallVector<Subscript> subscripts = getSubscripts(query.op);
  auto taken = size_t(
      llvm::count_if(subscripts, [](const Subscript &s) { return s.kind < Subscript::NewAxis; }));
  if (taken > shape.size())
    fail("too many indices for shape " + query.format());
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
      ranges.push_back({.size = std::max<int64_t>(0, query.getInteger(*subscript.upper)),
                        .startOperand = subscript.lower});
    else
      ranges.push_back(getSliceRange(query, subscript, size));
    ranges.back().subscript = subscript;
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
  return query.getTypeLikeInput(getKeptShape(getRanges(query)));
}

std::string explainBadAssignment(const TypeQuery &query) {
  return "cannot assign shape " + query.format(UpdateOp::NewPart) + " to a place of shape " +
         formatShape(getKeptShape(getRanges(query)));
}

static Type inferUpdate(const TypeQuery &query) {
  Shape place = getKeptShape(getRanges(query));
  ArrayRef<int64_t> value = query.getShape(UpdateOp::NewPart);
  for (auto [axis, size] : llvm::enumerate(value)) {
    size_t back = value.size() - axis;
    int64_t room = back <= place.size() ? place[place.size() - back] : -1;
    if (!query.stretches({UpdateOp::NewPart, unsigned(axis)}) &&
        (room < 0 || (!fitsSize(size, room) && size != Dynamic)))
      fail(explainBadAssignment(query));
  }
  return query.getTypeLikeInput(query.getShape());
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
  RuntimeValue value =
      broadcastTo(convert(e.operands[UpdateOp::NewPart], e.query.getElementType()), placeShape);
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
                        .needsStatic = isStep,
                        .getSizeRole = getRoleOfBound,
                        .inferType = inferSlice,
                        .evaluate = evaluateSlice});

/// Gives a changed copy of its tensor.
const ToyOp ops::Update({.name = "toy.update",
                         .operands = atLeast(2),
                         .traits = Pure | OnTensors,
                         .verify = verifySubscripts,
                         .syntax = &UpdateSyntax,
                         .needsStatic = isStep,
                         .getSizeRole = getRoleOfBound,
                         .inferType = inferUpdate,
                         .evaluate = evaluateUpdate});

} // namespace toy
