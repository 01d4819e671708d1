// A nest says what each element is. Its schedule says in what order they are computed, and by whom.
// A schedule is plain data, kept as an attribute of the nest: recipes choose it, `findFault` checks
// it, and the emitter builds its loops.
#pragma once

#include "ch4/rewrite/Rewriter.h"
#include "ch5/dialect/NestOps.h"

namespace toy {

/// Cuts what is left of an axis into pieces of `step` indices. The loops inside it get one piece.
struct Loop {
  enum Kind : uint8_t {
    Serial,
    Parallel, // Each piece is a task for the threads of a CPU.
    Block,    // Each goes to a block of a GPU,
    Thread,   // or to a thread of one.
    Unrolled, // The pieces are written out, one after another.
    Vector,   // Each index is a lane.
  };

  /// Such loops come last, and leave no loop in the code. What they cover is a *tile*.
  bool isInTile() const { return kind >= Unrolled; }
  bool operator==(const Loop &) const = default;

  unsigned axis;
  int64_t step = 1;
  Kind kind = Serial;
};
using Loops = SmallVector<Loop, 4>;

constexpr int64_t CacheLineBytes = 64;

/// Of one nest, on a CPU.
constexpr int64_t MaxTasks = 128;

/// In one block of a GPU.
constexpr int64_t MaxThreads = 256;

/// A value of the nest's region that is computed ahead, into a small buffer, for all the points
/// that the remaining loops will visit.
struct Stage {
  bool operator==(const Stage &) const = default;

  unsigned operation; // Its place in the region.
  unsigned depth;     // How many of the inner loops stand around it.
  Loops loops;        // These fill the buffer, and their order is its layout.
};

struct Schedule {
  bool operator==(const Schedule &) const = default;

  /// The parallel loops, and then any that cut a task into smaller boxes.
  Loops outer;
  /// If the extents are not all known, there is one parallel loop at most. Each of its tasks gets
  /// about so many points, and a nest with too few runs on the spot.
  int64_t grain = 0;
  /// So many of the nests just before this one are computed inside the outer loops too. Together
  /// they are a *group*, and each does only as much as the box in hand calls for.
  unsigned producers = 0;
  /// These go through one box. If there are none, the emitter takes the plain ones.
  Loops inner;
  SmallVector<Stage, 0> stages;
  /// Each tile also asks the cache for what lies one such step ahead of it.
  std::optional<Loop> prefetch;
  /// The results go past the cache, which then need not fetch the lines that they replace.
  bool streams = false;
};

/// `parallel i by 64, j by 4, vector j`
raw_ostream &operator<<(raw_ostream &os, const Schedule &schedule);

Schedule getSchedule(Nest nest);
void setSchedule(Nest nest, const Schedule &schedule, Rewriter &rewriter);

/// The producers that are computed at a nest's outer loops, and last the nest itself, the *root*.
using Group = SmallVector<Nest>;
Group getGroup(Nest root, unsigned producers);
/// Each nest is in one of these, perhaps alone.
std::vector<Group> getGroups(Block &block);

/// Builds a list of loops, and leaves out those that would have a single turn.
struct LoopList {
  explicit LoopList(ArrayRef<int64_t> sizes) : left(sizes) {}
  void cut(unsigned axis, int64_t step = 1, Loop::Kind kind = Loop::Serial);
  /// Makes a tile of all that is left.
  void unrollAndVectorize(unsigned axis, int64_t lanes);

  Loops loops;
  Shape left; // The size of the piece that the next loop would get.
};

/// One running total of a sum takes at most this many terms. See Totals.h.
constexpr int64_t TermsInBox = 16;
bool isLongSum(Nest nest);

/// One serial loop for each axis.
Loops getPlainLoops(Nest nest);

/// Why this schedule would give the nest wrong loops. Null if it is legal.
const char *findFault(Nest nest, const Schedule &schedule);
/// The part of that which asks whether these nests can share these outer loops.
const char *findFaultOfGroup(ArrayRef<Nest> group, ArrayRef<Loop> outer);
/// Stops the compiler if the nest's own schedule has a fault.
void checkSchedule(Nest nest);

} // namespace toy
