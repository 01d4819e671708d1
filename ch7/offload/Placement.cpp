// Large work goes to the device for its own sake. Small work follows its data there, since on the
// host it would wait for a copy, and a launch costs less.
#include "ch5/passes/Accesses.h"
#include "ch5/passes/Outline.h"
#include "ch7/offload/GpuOps.h"
#include "ch7/offload/Offload.h"
#include "ch7/targets/Passes.h"

namespace toy {

/// The buffer that a nest or a scatter writes, or null.
static Value getOutput(Operation &op) {
  if (isNest(op))
    return Nest(op).getDestination();
  return findScatteredNest(op) ? op.getOperand(scf::ForOp::Inits) : Value();
}

/// The host would have to wait for a single number all the same. So that is worth a launch only if
/// the copy might be large.
static bool mayFollow(Operation &op) {
  if (getOutput(op))
    return true;
  return isNest(op) && Nest(op).isStatic() &&
         (Nest(op).countPoints() >= gpu::BlockSize ||
          llvm::any_of(getTypes(getCapturedValues(op)), isDynamic));
}

/// A nest such as `zeros` can run on whichever side needs its result. So can one in a loop that
/// reads only small buffers from before the loop, which are sent just once.
static bool isWorthMoving(Operation &op) {
  if (!op.is(nest::ComputeInto) || !Nest(op).isStatic() || Nest(op).countPoints() <= gpu::BlockSize)
    return false;
  auto getSize = [](Value buffer) { return countElements(getShapeOf(buffer.getType())); };
  int64_t size = getSize(getOutput(op));
  return size != Dynamic && llvm::all_of(getReads(op.getBody()), [&](Operation *read) {
           Value buffer = lookThroughViews(read->getOperand());
           return buffer.getParentBlock() != op.getBlock() && getSize(buffer) <= size;
         });
}

/// What a loop carries stands last in each of its lists, after any bounds, counter or condition.
template <typename A, typename B> static auto zipEnds(const A &a, const B &b) {
  SmallVector<std::pair<typename A::value_type, typename B::value_type>> pairs;
  for (auto [x, y] : llvm::zip(llvm::reverse(a), llvm::reverse(b)))
    pairs.emplace_back(x, y);
  return pairs;
}

namespace {

class Placer {
public:
  Placer(int64_t threshold, size_t threadMemory)
      : threshold(threshold), threadMemory(threadMemory) {}

  bool isWorthOffloading(Operation &op) const;
  Placement visit(Function function);

  bool usesDevice = false;

private:
  using Places = SmallVector<Place>;
  /// What is known of the buffers in one block. An inner block starts afresh, as a loop may have
  /// many turns for one copy.
  using Whereabouts = DenseMap<Value, Place>;

  Places visit(Block &block);
  void visitInside(Operation &op, Whereabouts &known);
  Place choose(Operation &op, const Whereabouts &known) const;
  Place decide(Operation &op, Place wish);

  int64_t threshold;
  size_t threadMemory;
  Placement placement;
  Whereabouts carried; // Where one turn of a loop leaves what the next turn starts with.
  DenseMap<Function, Places> returned;
};

/// A large buffer probably lives on the device, so a fixed part of one, such as the border of a
/// stencil, is written there too, however small it is.
bool Placer::isWorthOffloading(Operation &op) const {
  if (op.getAttrs().get(LaunchAttr))
    return true;
  if (Operation *nest = findScatteredNest(op))
    return isWorthOffloading(*nest);
  auto isFixed = [](Value offset) { return getIntegerConstant(offset).has_value(); };
  auto isLarge = [&](Value buffer) {
    return !isDynamic(buffer.getType()) && countElements(getShapeOf(buffer.getType())) > threshold;
  };
  if (!isNest(op))
    return op.is(memref::Copy) && isLarge(op.getOperand());
  Nest nest(op);
  return nest.isStatic() && (nest.countPoints() > threshold ||
                             (nest.getDestination() && isLarge(nest.getDestination()) &&
                              llvm::all_of(nest.getOffsets(), isFixed)));
}

/// A buffer with a `?`, such as a tape, may be large and on the device, or neither.
Place Placer::choose(Operation &op, const Whereabouts &known) const {
  if (isWorthOffloading(op))
    return Place::Device;
  if (!usesDevice || !mayFollow(op))
    return Place::Host;
  Place place = Place::Host;
  for (Value used : getCapturedValues(op))
    place = std::max(
        {place, known.lookup(used), isDynamic(used.getType()) ? Place::Either : Place::Host});
  return hasRunTimeExtents(op) ? std::min(place, Place::Either) : place;
}

Place Placer::decide(Operation &op, Place wish) {
  std::string whyHost;
  if (wish != Place::Host)
    whyHost = explainMisfit(op, threadMemory);
  else if (hasRunTimeExtents(op))
    whyHost = "a size is found only at run time";
  else if (isNest(op))
    whyHost = "its size is within --offload-above=" + std::to_string(threshold);
  else
    return Place::Host;
  return (placement[&op] = {whyHost.empty() ? wish : Place::Host, whyHost}).place;
}

/// The first round only finds out what the loops carry.
Placement Placer::visit(Function function) {
  visit(function.getBody());
  placement.clear();
  returned[function] = visit(function.getBody());
  return std::exchange(placement, {});
}

/// Gives the place of each value that the block passes on.
Placer::Places Placer::visit(Block &block) {
  Whereabouts known;
  for (Value argument : block.getArguments())
    known[argument] = carried.lookup(argument);
  DenseMap<Value, Operation *> movable; // By the buffer that each fills.
  auto moveMaker = [&](Value buffer) {
    if (Operation *maker = movable.lookup(buffer))
      decide(*maker, Place::Device);
  };
  for (Operation &op : block) {
    Place place = decide(op, choose(op, known));
    if (place == Place::Device)
      llvm::for_each(getCapturedValues(op), moveMaker);
    if (place != Place::Host) {
      if (Value output = getOutput(op))
        known[op.is(scf::For) ? op.getResult() : output] = place;
    } else if (isWorthMoving(op)) {
      movable.try_emplace(getOutput(op), &op);
    } else {
      visitInside(op, known);
    }
    if (isSerialLoop(op))
      for (auto [first, last] : zipEnds(op.getOperands(), op.getResults()))
        if (known.lookup(last) == Place::Device)
          moveMaker(first);
  }
  return llvm::map_to_vector(block.getTerminator().getOperands(0),
                             [&](Value value) { return known.lookup(value); });
}

/// What a kernel wrote in a region or in a callee is still on the device when it comes out, and
/// when the next turn starts.
void Placer::visitInside(Operation &op, Whereabouts &known) {
  auto note = [](Whereabouts &where, const Values &values, const Places &places) {
    for (auto [value, place] : zipEnds(values, places))
      where[value] = std::max(where[value], place);
  };
  for (Region &region : op.getRegions()) {
    Places places = visit(region.getBlock());
    for (auto [place, value] : llvm::zip(places, region.getBlock().getTerminator().getOperands()))
      place = std::max(place, known.lookup(value)); // It may only have passed through.
    note(known, op.getResults(), places);
    if (isSerialLoop(op))
      for (Region &next : op.getRegions())
        note(carried, next.getBlock().getArguments(), places);
  }
  if (op.is(func::Call))
    note(known, op.getResults(), returned.lookup(getCallee(op)));
}

} // namespace

DenseMap<Function, Placement> choosePlaces(ArrayRef<Function> functions, int64_t threshold,
                                           size_t threadMemory) {
  Placer placer(threshold, threadMemory);
  for (Function function : functions)
    function.walk([&](Operation &op) { placer.usesDevice |= placer.isWorthOffloading(op); });
  DenseMap<Function, Placement> placements;
  for (Function function : functions)
    placements[function] = placer.visit(function);
  return placements;
}

} // namespace toy
