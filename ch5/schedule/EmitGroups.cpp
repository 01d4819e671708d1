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
    serial =
        ArrayRef(outer).drop_while([](const Loop &loop) { return loop.kind == Loop::Parallel; });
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

  void emitTasks(ArrayRef<Loop> loops);
  void chooseTarget(size_t member, ArrayRef<Value> counts);
  void emitTask(const Box &box, ArrayRef<Value> turns);
  void emitBoxes(const Box &box, ArrayRef<Loop> loops);
  void emitNest(size_t member, const Box &box);
  View allocatePart(Value buffer, const Box &box);
  void replaceByPart(Value buffer, const View &part);
  void joinParts(size_t member);

  BoxBuilder &b;
  Group group;
  Loops outer;
  ArrayRef<Loop> tasks; // Those being built.
  ArrayRef<Loop> serial;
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
  for (Nest nest : group) {
    members.push_back(
        {nest.getDestination()
             ? getTarget(nest)
             : View{b.allocate(memref::Alloca, {}, getElementType(nest.getElement().getType()))}});
    if (isTemporary(members.back().result.buffer, group))
      temporaries.insert(members.back().result.buffer);
  }
  Nest root = group.back();
  ArrayRef<Loop> parallel = ArrayRef(outer).drop_back(serial.size());
  if (root.isStatic() || parallel.empty())
    emitTasks(parallel);
  else
    b.buildIf(
        b.compare(Predicate::UGE, b.getProduct(root.getExtents()),
                  b.index(2 * getSchedule(root).grain)),
        [&] { emitTasks(parallel); }, [&] { emitTasks({}); });
  for (auto [member, nest] : llvm::enumerate(group))
    if (!nest.getDestination())
      b.replaceAllUsesWith(nest->getResult(), b.load(members[member].result.buffer, {}));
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

void GroupEmitter::emitTasks(ArrayRef<Loop> loops) {
  tasks = loops;
  Nest root = group.back();
  Box box = b.getBox(root);
  Values counts;
  Value length;
  if (root.isStatic() || tasks.empty()) {
    counts = b.getIndices(BoxBuilder::countPieces(box, tasks));
  } else {
    Value wanted =
        b.apply(arith::DivUI, {b.getProduct(root.getExtents()), b.index(getSchedule(root).grain)});
    Value size = box[tasks.front().axis].upper;
    length = b.divideRoundingUp(size, b.min(wanted, b.index(MaxTasks)));
    length =
        b.multiply(b.divideRoundingUp(length, b.index(tasks.front().step)), tasks.front().step);
    counts = {b.divideRoundingUp(size, length)};
  }

  for (size_t member : llvm::seq(group.size()))
    chooseTarget(member, counts);
  if (length)
    b.distribute(box, tasks.front().axis, length, counts.front(),
                 std::bind_front(&GroupEmitter::emitTask, this));
  else
    b.distribute(box, tasks, std::bind_front(&GroupEmitter::emitTask, this));
  for (size_t member : llvm::seq(group.size()))
    joinParts(member);
}

/// Where several tasks work on one total, each has a copy of its own.
void GroupEmitter::chooseTarget(size_t member, ArrayRef<Value> counts) {
  View result = members[member].result;
  Values parts;
  for (auto [loop, count] : llvm::zip(tasks, counts))
    if (isReducedBy(member, loop))
      parts.push_back(count);
  members[member] = {result, result};
  if (!parts.empty())
    members[member].target = {b.allocate(memref::Alloc,
                                         concatenate(parts, group[member].getResultExtents()),
                                         getElementType(result.buffer.getType())),
                              result.axes};
}

/// The parts are combined in a fixed order, whichever thread made them.
void GroupEmitter::joinParts(size_t member) {
  auto [result, parts, totals] = members[member];
  if (parts.buffer == result.buffer)
    return;
  Nest join = b.buildNest(b.getExtents(parts.buffer), concatenate(result.buffer, result.offsets),
                          [&](ArrayRef<Value> indices) { return b.load(parts.buffer, indices); });
  b.makeReducing(join, Axes::below(parts.prefix.size()), group[member].getCombiner());
  // The last loop has one turn. So each part is a box of its own, and nothing more is rounded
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
  Box touched = b.getBox(b.getExtents(buffer));
  for (const auto &[axis, tied] : ties) {
    Tie tie = tied.buffers.lookup(buffer).value_or(Tie());
    touched[tie.axis] = follow(box[axis], tie);
  }
  // If each long row starts a cache line, no vector that is stored lies across two.
  int64_t line = CacheLineBytes / getElementBytes(buffer.getType());
  if (touched.size() > 1 && touched.back().maxLength > 4 * line)
    touched.back().maxLength = int64_t(llvm::alignTo(touched.back().maxLength, line));
  return {.buffer = b.allocateScratch(touched, getElementType(buffer.getType())),
          .axes = llvm::to_vector(llvm::seq(unsigned(touched.size()))),
          .origin = Values(llvm::map_range(touched, std::mem_fn(&Range::lower)))};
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
