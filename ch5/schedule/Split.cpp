// Chooses the axis along which a nest is cut into tasks, and the size of the pieces.
#include "ch5/dialect/NestOps.h"
#include "ch5/passes/AccessPatterns.h"
#include "ch5/schedule/Scheduler.h"

namespace toy {

size_t getInnermostAxis(ArrayRef<int64_t> sizes) {
  size_t axis = sizes.size() - 1;
  while (axis > 0 && sizes[axis] == 1)
    --axis;
  return axis;
}

size_t getContiguousAxis(Operation &reduction) {
  return findTransposedAxis(reduction.getBody())
      .value_or(getInnermostAxis(nest::getSizes(reduction)));
}

Split::Split(Operation &nest, int64_t unit) : sizes(nest::getSizes(nest)) {
  auto reduced = nest.getAttr(attr::Axis);
  while (axis < sizes.size() &&
         (sizes[axis] == 1 || (reduced && reduced.getValue() == int64_t(axis))))
    ++axis;
  if (axis == sizes.size())
    return;
  // Pieces of a row should fill whole vectors. If a task takes one from each of many rows, as in a
  // sum of rows, they must also be long enough for the processor to fetch ahead.
  if (axis == (reduced ? getContiguousAxis(nest) : getInnermostAxis(sizes)))
    unit = std::max<int64_t>(unit, reduced && sizes[axis] > 512 ? 512 : 128);
  chunk = int64_t(llvm::alignTo(llvm::divideCeilSigned(sizes[axis], getWantedTasks(nest)), unit));
  tasks = llvm::divideCeilSigned(sizes[axis], chunk);
}

Ranges Split::getRanges(Scheduler &s, Value task) const {
  Ranges ranges = s.getRanges(sizes);
  if (tasks > 1)
    ranges[axis] = s.getChunk(ranges[axis], s.multiply(task, chunk), chunk);
  return ranges;
}

} // namespace toy
