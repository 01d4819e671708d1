// Takes four rows at once through a large reduction, such as a product with a vector. The textbook
// name is unroll and jam: unroll the loop over rows, and merge the copies of the loop inside it.
//
// The rows share each load of the vector, or of the running totals. And the processor fetches four
// streams from memory at once, which is faster than one after another.
#include "ch5/dialect/NestOps.h"
#include "ch5/passes/Passes.h"
#include "ch5/schedule/Scheduler.h"

namespace toy {

constexpr int64_t RowsAtOnce = 4;

namespace {

class Jammer {
public:
  Jammer(Scheduler &s, Operation &nest, size_t rowAxis)
      : s(s), nest(nest), rowAxis(rowAxis), columnAxis(getContiguousAxis(nest)),
        reducedAxis(nest.get(attr::Axis)) {}

  void buildTask(ArrayRef<Range> ranges) {
    if (reducedAxis == columnAxis)
      return reduce(Ranges(ranges), {nest.getOperand(), reducedAxis});
    buildAcrossRows(s, nest, ranges,
                    [&](ArrayRef<Range> part, const Totals &into) { reduce(Ranges(part), into); });
  }

private:
  void reduce(Ranges ranges, const Totals &into) {
    result = into;
    Range rows = std::exchange(ranges[rowAxis], s.getRange(1));
    Range columns = std::exchange(ranges[columnAxis], s.getRange(1));
    s.forEachPoint(ranges, [&](ArrayRef<Value> otherIndices) {
      indices = Values(otherIndices);
      if (reducedAxis == columnAxis)
        reduceAlongRows(rows, columns);
      else
        reduceAcrossRows(rows, columns);
    });
  }

  /// Each row has a total of its own, in a register.
  void reduceAlongRows(Range allRows, Range columns) {
    forEachGroup(allRows, [&](ArrayRef<Value> rows) {
      auto addColumn = [&](ArrayRef<Value> arguments) {
        Value column = arguments.consume_front();
        Values totals;
        for (auto [row, total] : llvm::zip(rows, arguments))
          totals.push_back(addElement(total, row, column));
        return totals;
      };
      Values totals = s.buildFor(columns.lower, columns.upper, 1,
                                 Values(rows.size(), s.getIdentity(nest)), addColumn);
      for (auto [row, total] : llvm::zip(rows, totals))
        s.store(total, result.buffer, getResultPlace(row));
    });
  }

  /// Each column has a total, in memory.
  void reduceAcrossRows(Range allRows, Range columns) {
    s.forEachPoint(columns, [&](ArrayRef<Value> column) {
      s.store(s.getIdentity(nest), result.buffer, getResultPlace(column.front()));
    });
    forEachGroup(allRows, [&](ArrayRef<Value> rows) {
      s.forEachPoint(columns, [&](ArrayRef<Value> column) {
        Value total = s.load(result.buffer, getResultPlace(column.front()));
        for (Value row : rows)
          total = addElement(total, row, column.front());
        s.store(total, result.buffer, getResultPlace(column.front()));
      });
    });
  }

  /// Whole groups first, and then the rows that are left, one by one.
  void forEachGroup(Range rows, function_ref<void(ArrayRef<Value>)> buildBody) {
    auto buildLoop = [&](Value lower, Value upper, int64_t count) {
      s.buildFor(lower, upper, count, {}, [&](ArrayRef<Value> first) {
        Values group;
        for (int64_t i = 0; i < count; ++i)
          group.push_back(s.add(first.front(), i));
        buildBody(group);
        return Values();
      });
    };
    if (rows.isExact && rows.maxSize % RowsAtOnce == 0)
      return buildLoop(rows.lower, rows.upper, RowsAtOnce);
    Value groups = s.apply(arith::DivUI, {s.getSize(rows), s.index(RowsAtOnce)});
    Value rest = s.add(rows.lower, s.multiply(groups, RowsAtOnce));
    buildLoop(rows.lower, rest, RowsAtOnce);
    buildLoop(rest, rows.upper, 1);
  }

  Value addElement(Value total, Value row, Value column) {
    indices[rowAxis] = row;
    indices[columnAxis] = column;
    return s.combine(nest, total, s.buildElement(nest.getBody(), indices));
  }

  /// `kept` is the row or the column, whichever is not reduced.
  Values getResultPlace(Value kept) {
    Values place = indices;
    place[rowAxis] = place[columnAxis] = kept;
    return result.getPlace(s, place);
  }

  Scheduler &s;
  Operation &nest;
  size_t rowAxis, columnAxis, reducedAxis; // The last is one of the other two.
  Totals result{};
  Values indices;
};

} // namespace

static size_t getRowAxis(Operation &nest) {
  size_t reduced = nest.get(attr::Axis);
  if (reduced != getContiguousAxis(nest))
    return reduced;
  Shape others = nest::getSizes(nest);
  others[reduced] = 1;
  return getInnermostAxis(others);
}

static void jamRows(Function function) {
  constexpr int64_t MinColumns = 32;
  constexpr int64_t MinElements = 1 << 15; // Less does not repay compiling the copies.
  constexpr size_t MaxOperations = 12;     // With more, arithmetic takes the time, and not memory.
  Scheduler s(function);
  nest::walkNests(function.getBody(), [&](Operation &op) {
    if (!op.is(nest::ReduceInto))
      return;
    Shape sizes = nest::getSizes(op);
    size_t rowAxis = getRowAxis(op);
    size_t columnAxis = getContiguousAxis(op);
    if (rowAxis == columnAxis || sizes[rowAxis] < RowsAtOnce || sizes[columnAxis] < MinColumns ||
        countElements(sizes) < MinElements || countOperations(op.getBody()) > MaxOperations)
      return;
    // Along a row, a long sum has several totals in flight already.
    if (isLongSum(op) && size_t(op.get(attr::Axis)) == columnAxis)
      return;

    s.setInsertionPoint(op);
    Split split(op, RowsAtOnce);
    s.forEachTask(split.tasks,
                  [&](Value task) { Jammer(s, op, rowAxis).buildTask(split.getRanges(s, task)); });
    s.eraseOp(op);
    s.notifyApplied("jam-rows", s.getLoc());
  });
}

Pass createJamRowsPass() {
  return {"jam-rows", Pass::Optimization,
          "Takes four rows at once through a large reduction, or a product with a vector",
          onEachFunction(jamRows)};
}

} // namespace toy
