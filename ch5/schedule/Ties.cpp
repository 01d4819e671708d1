// Ties the nests and buffers of a group to an axis of its root.
#include "ch5/schedule/Ties.h"

#include "ch5/passes/Accesses.h"

namespace toy {

bool isTemporary(Value buffer, ArrayRef<Nest> group) {
  bool isRead = false;
  auto isInGroup = [&](OpOperand &use) {
    Operation *user = use.getOwner();
    isRead |= user->is(memref::Load);
    return user->is(memref::Dealloc) ||
           (!user->is(memref::ReinterpretCast) && !user->is(memref::Dim) &&
            llvm::any_of(group, [&](Nest nest) { return nest->isAncestorOf(user); }));
  };
  return group.size() > 1 && getDefiningOp(buffer, memref::Alloc) && buffer.allUses(isInGroup) &&
         isRead;
}

/// The part of a buffer that an access touches, if one of its indices just follows the tied axis.
static std::optional<Tie> tieBuffer(const Access &access, Nest nest, Tie tie) {
  for (auto [axis, index] : llvm::enumerate(access.indices))
    if (std::optional<int64_t> shift = index.getDistanceFrom(nest.getIndex(tie.axis)))
      return Tie{unsigned(axis), tie.first + *shift, tie.last + *shift};
  return std::nullopt;
}

/// The other way round: the part of a nest that touches the tied part of a buffer.
static std::optional<Tie> tieNest(const Access &access, Nest nest, std::optional<Tie> tie) {
  if (tie && !access.indices.empty())
    for (unsigned axis : llvm::seq(nest.getRank()))
      if (auto shift = access.indices[tie->axis].getDistanceFrom(nest.getIndex(axis)))
        return Tie{axis, tie->first - *shift, tie->last - *shift};
  return std::nullopt;
}

/// A nest writes what later ones need. If they need nothing of it, it can still read along with
/// them.
static std::optional<Tie> tieNest(ArrayRef<Access> accesses, Nest nest, const Ties &later) {
  if (later.buffers.contains(nest.getDestination()))
    return tieNest(accesses.back(), nest, later.buffers.lookup(nest.getDestination()));
  for (const Access &access : accesses)
    if (std::optional<Tie> tie = tieNest(access, nest, later.buffers.lookup(access.tensor)))
      return Tie{tie->axis};
  return std::nullopt;
}

static std::optional<Tie> unite(std::optional<Tie> a, std::optional<Tie> b) {
  if (!a || !b || a->axis != b->axis)
    return std::nullopt;
  return Tie{a->axis, std::min(a->first, b->first), std::max(a->last, b->last)};
}

static const char *findFaultOfTie(Nest nest, Tie tie, Value rootExtent, std::optional<Tie> written,
                                  bool isShared, bool isTemporary) {
  LinearIndex difference;
  difference.add(nest.getExtents()[tie.axis], 1, *nest);
  difference.add(rootExtent, -1, *nest);
  if (!difference.terms.empty())
    return "only the run can tell whether two axes are equally long";
  int64_t spare = difference.constant;
  if (tie.first < 0 || tie.last > spare)
    return "a nest does not reach as far as its readers";
  if (!isTemporary && spare > 0)
    return "a result that is needed later would be left unfinished";
  if (nest.isReducing(tie.axis))
    return isShared || spare > 0 ? "a reduction would be used before it is finished" : nullptr;
  if (!written || (!isTemporary && written->getOverlap() > 0))
    return "one box would touch what another writes";
  // The order of a sum may depend on the box, and a value must have the same bits everywhere.
  return nest.isReduction() && tie.getOverlap() > 0 ? "a reduction would be done twice" : nullptr;
}

Ties inferTies(ArrayRef<Nest> group, unsigned axis, function_ref<bool(Value)> isTemporary) {
  Ties ties;
  DenseMap<Value, size_t> users;
  for (Nest nest : llvm::reverse(group)) {
    std::vector<Access> accesses = getAccesses(nest);
    std::optional<Tie> tie = ties.nests.empty() ? Tie{axis} : tieNest(accesses, nest, ties);
    if (!tie)
      return {.fault = "a nest has no axis that goes along with the root's"};
    ties.nests.insert(ties.nests.begin(), *tie);
    for (const Access &access : accesses) {
      std::optional<Tie> part = tieBuffer(access, nest, *tie);
      std::optional<Tie> &known = ties.buffers.insert({access.tensor, part}).first->second;
      known = unite(known, part);
      ++users[access.tensor];
    }
  }
  // A lone nest may read what it writes only as `canOverwrite` allows, which holds in any order.
  if (group.size() > 1)
    for (auto [nest, tie] : llvm::zip(group, ties.nests))
      if (Value written = nest.getDestination(); !ties.fault)
        ties.fault =
            findFaultOfTie(nest, tie, group.back().getExtents()[axis], ties.buffers.lookup(written),
                           users.lookup(written) > 1, written && isTemporary(written));
  return ties;
}

Ties inferTies(ArrayRef<Nest> group, unsigned axis) {
  return inferTies(group, axis, [&](Value buffer) { return isTemporary(buffer, group); });
}

} // namespace toy
