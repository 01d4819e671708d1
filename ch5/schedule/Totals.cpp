// Starts totals, adds to them, and corrects them at the end.
#include "ch5/schedule/Totals.h"

#include <cmath>

namespace toy {

Totals::Totals(BoxBuilder &b, Nest nest, const View &target, ArrayRef<Range> box)
    : b(b), combiner(nest.getCombiner()), totals(target), type(nest.getElement().getType()),
      errors{.axes = target.axes}, results(box) {
  Box kept;
  for (auto [axis, range] : llvm::enumerate(results)) {
    if (nest.isReducing(axis)) {
      range = b.getRange(b.index(0), 1);
    } else {
      kept.push_back(range);
      errors.origin.push_back(range.lower);
    }
  }
  if (isLongSum(nest))
    errors.buffer = b.allocateScratch(kept, ElementType::F64);
  b.forEachPoint(results, [&](ArrayRef<Value> indices) {
    b.store(b.getIdentity(combiner, type), totals.buffer, totals.getPlace(b, indices));
    if (errors.buffer)
      b.store(b.number(0), errors.buffer, errors.getPlace(b, indices));
  });
}

void Totals::add(Value term, Tile &tile, const Point &point) const {
  if (errors.buffer && type != b.f64)
    return tile.store(
        b.apply(ops::Add, {tile.load(errors, point), b.convert(term, ElementType::F64)}), errors,
        point);
  Value total = tile.load(totals, point);
  Value sum = b.combine(combiner, total, term);
  tile.store(sum, totals, point);
  if (!errors.buffer)
    return;
  // While the total is the larger, the difference between the term and what the total has gained
  // is exactly what was rounded away.
  Value lost = b.apply(ops::Sub, {term, b.apply(ops::Sub, {sum, total})});
  tile.store(b.apply(ops::Add, {tile.load(errors, point), lost}), errors, point);
}

void Totals::finish() const {
  if (!errors.buffer)
    return;
  b.forEachPoint(results, [&](ArrayRef<Value> indices) {
    Values place = totals.getPlace(b, indices);
    Value total = b.load(totals.buffer, place);
    Value error = b.load(errors.buffer, errors.getPlace(b, indices));
    if (type != b.f64)
      return (void)b.store(b.convert(error, getElementType(type)), totals.buffer, place);
    // The error of a total that has become infinite is not finite either, and must be left out.
    Value isFinite = b.compare(Predicate::OLT, b.apply(ops::Abs, error), b.number(INFINITY));
    b.store(b.apply(arith::Select, {isFinite, b.apply(ops::Add, {total, error}), total}),
            totals.buffer, place);
  });
  b.freeScratch(errors.buffer);
}

} // namespace toy
