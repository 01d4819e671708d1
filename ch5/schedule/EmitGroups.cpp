// Builds the outer loops of a schedule: the tasks, and in each task the boxes that all the nests of
// a group go through together. This is the `schedule` pass.
#include "ch4/rewrite/RewritePattern.h"
#include "ch5/passes/Passes.h"
#include "ch5/schedule/Emitter.h"
#include "ch5/schedule/Ties.h"

#include "llvm/ADT/SetVector.h"

#include <deque>

namespace toy {

namespace {

class GroupEmitter {
public:
  GroupEmitter(BoxBuilder &b, Group group)
      : b(b), group(std::move(group)), outer(getSchedule(this->group.back()).outer) {
    auto isParallel = [](const Loop &loop) { return loop.kind == Loop::Parallel; };
    tasks = ArrayRef(outer).take_while(isParallel);
    for (const Loop &loop : outer)
      ties[loop.axis] = inferTies(this->group, loop.axis);
  }

  void emit();

private:
  struct Member {
    View result;
    View target; // The result, or a row of partial results.
    const Totals *totals = nullptr;
  };

  bool isReducedBy(size_t member, const Loop &loop) const {
    return group[member].isReducing(ties.at(loop.axis).nests[member].axis);
  }
  Range follow(const Range &range, Tie tie);
  Box getBox(size_t member, const Box &rootBox);

  void chooseTarget(size_t member);
  void emitTask(const Box &box, ArrayRef<Value> turns);
  void emitBoxes(const Box &box, ArrayRef<Loop> loops);
  void emitNest(size_t member, const Box &box);
  View allocatePart(Value buffer, const Box &box);
  void replaceByPart(Value buffer, const View &part);
  void joinParts(size_t member);

  BoxBuilder &b;
  Group group;
  Loops outer;
  ArrayRef<Loop> tasks;
  std::map<unsigned, Ties> ties; // For each axis of the root that is cut.
  SmallVector<Member, 1> members;
  llvm::SmallSetVector<Value, 4> temporaries;
};

Range GroupEmitter::follow(const Range &range, Tie tie) {
  Range tied = {b.add(range.lower, tie.first), b.add(range.upper, tie.last),
                range.maxLength + tie.getOverlap(), range.lengths};
  for (int64_t &length : tied.lengths)
    length += tie.getOverlap();
  return tied;
}

Box GroupEmitter::getBox(size_t member, const Box &rootBox) {
  Box box = b.getBox(group[member]);
  for (const auto &[axis, tied] : ties)
    box[tied.nests[member].axis] = follow(rootBox[axis], tied.nests[member]);
  return box;
}

void GroupEmitter::emit() {
  b.setInsertionPoint(*group.back());
  for (size_t member : llvm::seq(group.size()))
    chooseTarget(member);
  b.distribute(b.getBox(group.back()), tasks,
               [&](const Box &box, ArrayRef<Value> turns) { emitTask(box, turns); });
  for (auto [member, nest] : llvm::enumerate(group)) {
    joinParts(member);
    if (!nest.getDestination())
      b.replaceAllUsesWith(nest->getResult(), b.load(members[member].result.buffer, {}));
  }
  b.setInsertionPoint(group.back()->getBlock()->getTerminator());
  Location loc = group.back()->getLoc();
  for (Nest nest : group)
    b.eraseOp(*nest);
  for (Value buffer : temporaries) {
    for (OpOperand *free : buffer.getUses())
      b.eraseOp(*free->getOwner());
    b.eraseOp(*buffer.getDefiningOp());
  }
  b.notifyApplied("schedule", loc);
}

/// Where several tasks work on one total, each has a copy of its own.
void GroupEmitter::chooseTarget(size_t member) {
  Nest nest = group[member];
  View result = nest.getDestination() ? getTarget(nest) : View{b.allocate(memref::Alloca, {})};
  Shape parts;
  for (auto [loop, count] : llvm::zip(tasks, b.countPieces(b.getBox(group.back()), tasks)))
    if (isReducedBy(member, loop))
      parts.push_back(count);
  members.push_back({result, result});
  if (isTemporary(result.buffer, group))
    temporaries.insert(result.buffer);
  if (parts.empty())
    return;
  llvm::append_range(parts, nest.getResultSizes());
  members.back().target = {b.allocate(memref::Alloc, parts), result.axes};
}

/// The parts are combined in a fixed order, whichever thread made them.
void GroupEmitter::joinParts(size_t member) {
  auto [result, parts, totals] = members[member];
  if (parts.buffer == result.buffer)
    return;
  Nest join = b.buildNest(b.getIndices(getShapeOf(parts.buffer.getType())),
                          concatenate(result.buffer, result.offsets),
                          [&](ArrayRef<Value> indices) { return b.load(parts.buffer, indices); });
  b.makeReducing(join, Axes::below(parts.prefix.size()), group[member].getCombiner());
  // The last loop has one turn. So each part is a block of its own, and nothing more is rounded
  // away.
  Schedule inOrder;
  for (unsigned axis : llvm::seq(join.getRank()))
    inOrder.inner.push_back({axis});
  inOrder.inner.push_back({0});
  b.buildUnit([&] { Emitter(b, join, inOrder, getTarget(join)).emit(b.getBox(join)); });
  b.eraseOp(*join);
  b.create(memref::Dealloc, parts.buffer);
}

void GroupEmitter::emitTask(const Box &box, ArrayRef<Value> turns) {
  ArrayRef<Loop> serial = ArrayRef(outer).drop_front(tasks.size());
  std::deque<Totals> started;
  for (auto [i, member] : llvm::enumerate(members)) {
    for (auto [loop, turn] : llvm::zip(tasks, turns))
      if (isReducedBy(i, loop))
        member.target.prefix.push_back(turn);
    if (llvm::any_of(serial, [&, i = i](const Loop &loop) { return isReducedBy(i, loop); }))
      member.totals = &started.emplace_back(b, group[i], member.target, getBox(i, box));
  }
  emitBoxes(box, serial);
  for (const Totals &totals : started)
    totals.finish();
}

void GroupEmitter::emitBoxes(const Box &box, ArrayRef<Loop> loops) {
  if (!loops.empty())
    return b.forEachPiece(box[loops.front().axis], loops.front().step, [&](const Range &piece) {
      Box smaller = box;
      smaller[loops.front().axis] = piece;
      emitBoxes(smaller, loops.drop_front());
    });

  if (group.size() == 1)
    return emitNest(0, box);

  SmallVector<View, 0> small =
      llvm::map_to_vector<0>(temporaries, [&](Value buffer) { return allocatePart(buffer, box); });
  for (size_t member : llvm::seq(group.size()))
    b.buildUnit([&] { emitNest(member, box); });
  for (auto [buffer, part] : llvm::zip(temporaries, small)) {
    replaceByPart(buffer, part);
    b.freeScratch(part.buffer);
  }
}

void GroupEmitter::emitNest(size_t member, const Box &box) {
  b.setLoc(group[member]->getLoc());
  Emitter(b, group[member], getSchedule(group[member]), members[member].target,
          members[member].totals)
      .emit(getBox(member, box));
}

/// Room for the part of a temporary that one box touches. The view's axes are the buffer's own.
View GroupEmitter::allocatePart(Value buffer, const Box &box) {
  Shape shape(getShapeOf(buffer.getType()));
  View part{.axes = llvm::to_vector(llvm::seq(unsigned(shape.size()))),
            .origin = Values(shape.size(), b.index(0))};
  for (const auto &[axis, tied] : ties) {
    Tie tie = tied.buffers.lookup(buffer).value_or(Tie());
    Range range = follow(box[axis], tie);
    shape[tie.axis] = range.maxLength;
    part.origin[tie.axis] = range.lower;
  }
  part.buffer = b.allocateScratch(shape);
  return part;
}

/// Has the loops that were just built use the part.
void GroupEmitter::replaceByPart(Value buffer, const View &part) {
  Operation &loops = *b.getInsertionBlock()->getParentOp();
  Builder::InsertionGuard guard(b);
  for (OpOperand *use : buffer.getUses()) {
    Operation &user = *use->getOwner();
    if (!loops.isAncestorOf(&user))
      continue;
    if (user.is(memref::Prefetch)) {
      b.eraseOp(user);
      continue;
    }
    b.setInsertionPoint(user);
    unsigned first = use->getOperandNumber() + 1;
    for (auto [i, index] : llvm::enumerate(part.getPlace(b, user.getOperands(first))))
      b.setOperand(user.getOpOperands()[first + i], index);
    b.setOperand(*use, part.buffer);
  }
}

} // namespace

void schedule(Function function) {
  BoxBuilder b(function);
  for (const Group &group : getGroups(function.getBody())) {
    for (Nest nest : group) {
      checkSchedule(nest);
      b.notifyChosen("schedule", *nest, "", &*group.back());
    }
    GroupEmitter(b, group).emit();
  }
  eraseDeadOperations(function.getBody(), b);
}

Pass createSchedulePass() {
  return {"schedule", Pass::Required,
          "Turns each nest into the loops of its schedule, or plain ones", onEachFunction(schedule),
          Pass::Converts};
}

} // namespace toy
