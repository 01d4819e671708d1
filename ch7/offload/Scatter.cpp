// A scatter is a loop that updates one window of a buffer on each turn, as the gradient of `take`
// does with rows. Two turns may hit the same window, so the turns cannot be the threads. Instead
// each element has one owner, a thread that goes through all the turns in order and skips those
// that are not its own. That needs no atomic additions, and it adds in the order that the CPU does.
#include "ch4/cloning/Cloning.h"
#include "ch5/dialect/RuntimeCalls.h"
#include "ch5/passes/Accesses.h"
#include "ch5/schedule/Schedule.h"
#include "ch7/offload/Offload.h"
#include "ch7/targets/Passes.h"

namespace toy {

/// Whether it does no more than work out a few numbers, and check them. Every thread will repeat
/// it.
static bool onlyComputes(Operation &op) {
  bool result = true;
  op.walk([&](Operation &inner) {
    if (inner.is(scf::If) || inner.is(arith::Select))
      result &= llvm::none_of(getTypes(inner.getResults()),
                              [](Type type) { return type.isa<MemRefType>(); });
    else
      result &= inner.getRegions().empty() &&
                (inner.hasTrait(Pure) || inner.is(memref::Load) || calls::isFailure(inner));
  });
  return result;
}

/// The one nest at the heart of some loops that carry its destination, and nothing else. `names`
/// gets every value that stands for that buffer.
static Operation *findOnlyNest(Operation &loop, Values &names) {
  if (!loop.is(scf::For) || loop.getNumResults() != 1 || loop.getAttrs().get(LaunchAttr))
    return nullptr;
  Value carried = loop.getBody().getArguments().back();
  names.append({loop.getOperand(scf::ForOp::Inits), carried, loop.getResult()});
  Operation *writer = nullptr;
  for (Operation &op : loop.getBody())
    if (!onlyComputes(op) && std::exchange(writer, &op))
      return nullptr;
  Value yielded = loop.getBody().getTerminator().getOperand();
  if (writer && writer->is(nest::ComputeInto))
    return Nest(*writer).getDestination() == carried && yielded == carried ? writer : nullptr;
  Operation *nest = writer ? findOnlyNest(*writer, names) : nullptr;
  return nest && writer->getOperand(scf::ForOp::Inits) == carried && yielded == writer->getResult()
             ? nest
             : nullptr;
}

/// The window must move, and only along axes where it is one element thick. Then two of its places
/// either are the same or do not overlap.
static bool hasSeparateWindows(Nest nest, Operation &loop) {
  bool moves = false;
  for (auto [offset, size] : llvm::zip(nest.getOffsets(), nest.getSizes())) {
    if (isDefinedInside(offset, loop) && size != 1)
      return false;
    moves |= isDefinedInside(offset, loop);
  }
  return moves;
}

static bool readsOwnElement(Nest nest, Operation &read) {
  return nest->isAncestorOf(&read) &&
         getAccess(read, *nest).indices == getWrite(nest, nest.getDestination()).indices;
}

Operation *findScatteredNest(Operation &loop) {
  Values names;
  Operation *found = findOnlyNest(loop, names);
  if (!found)
    return nullptr;
  Nest nest(*found);
  if (nest.isReduction() || !nest.isStatic() || !nest.getSteps().empty() ||
      !getSchedule(nest).inner.empty() || !hasSeparateWindows(nest, loop))
    return nullptr;
  for (Operation *read : getReads(loop.getBody()))
    if (llvm::is_contained(names, lookThroughViews(read->getOperand())) &&
        !readsOwnElement(nest, *read))
      return nullptr;
  return found;
}

/// The windows are dealt out to teams, and a team has a thread for each point of a window. Every
/// thread looks at every turn, so there are no more teams than it takes to keep a GPU busy.
static int64_t countTeams(Nest nest) {
  constexpr int64_t EnoughThreads = 1 << 14;
  int64_t windows = countElements(getShapeOf(nest.getDestination().getType())) / nest.countPoints();
  return std::max<int64_t>(std::min(EnoughThreads / nest.countPoints(), windows), 1);
}

/// Replaces the nest by the one point of it that is this thread's, if the window is its team's.
static void keepOwnPoint(LoopBuilder &b, Nest nest, Value thread) {
  int64_t teams = countTeams(nest);
  b.setInsertionPoint(*nest);
  Values teamAndPoint = b.delinearize(thread, {teams, nest.countPoints()});
  Value team = teamAndPoint.front();
  Values point = b.delinearize(teamAndPoint.back(), nest.getSizes());
  Value window = b.index(0);
  Values place;
  for (auto [offset, index] : llvm::zip(nest.getOffsets(), point)) {
    window = b.add(window, offset);
    place.push_back(b.add(offset, index));
  }
  Value round = b.apply(arith::DivUI, {window, b.index(teams)});
  b.buildIf(b.compare(Predicate::EQ, b.subtract(window, b.multiply(round, teams)), team), [&] {
    b.store(cloneBlockInline(b, nest.getBody(), point).front(), nest.getDestination(), place);
  });
  b.eraseOp(*nest);
}

Operation &splitScatter(Operation &loop, LoopBuilder &b) {
  Nest nest(*findScatteredNest(loop));
  Value buffer = loop.getOperand(scf::ForOp::Inits);
  b.replaceAllUsesWith(loop.getResult(), buffer);
  b.setInsertionPointAfter(loop);
  auto buildThread = [&](ArrayRef<Value> arguments) {
    IRMapping mapping;
    Operation &turns = b.insert(clone(loop, mapping));
    Operation *copy = findScatteredNest(turns);
    turns.walk([&](Operation &op) {
      if (calls::isFailure(op))
        b.eraseOp(op);
    });
    keepOwnPoint(b, *copy, arguments.front());
    b.setInsertionPointAfter(turns);
    return Values{arguments.back()};
  };
  Value threads = b.index(countTeams(nest) * nest.countPoints());
  Value result = b.buildFor(b.index(0), threads, 1, buffer, buildThread).front();
  b.eraseOp(*nest);
  return *result.getDefiningOp();
}

} // namespace toy
