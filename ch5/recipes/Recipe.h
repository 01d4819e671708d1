// A recipe looks at a nest and at the machine, and chooses a schedule. It builds nothing, so the
// worst that a poor choice can do is be slow. Here is what the recipes share.
#pragma once

#include "ch4/passes/PassManager.h"
#include "ch5/passes/Accesses.h"
#include "ch5/recipes/Machine.h"
#include "ch5/schedule/Ties.h"

namespace toy {

/// A nest, with the facts that recipes ask about.
struct Survey {
  Survey(Nest nest, const Machine &machine);

  /// An unknown stride counts as a long one.
  int64_t getStride(const Access &access, unsigned axis) const;
  /// How many different elements it touches.
  int64_t countTouched(const Access &access) const;
  bool fitsCache(int64_t elements) const {
    return elements * elementBytes <= machine.level2CacheBytes / 2;
  }
  /// How many vectors of totals a tile may have. The other registers are for what is loaded.
  int64_t countTotals() const { return machine.vectorRegisters * 3 / 4; }

  /// The axis along which vectors cost least.
  unsigned chooseVectorAxis() const;
  /// Loops that go along memory and end in a tile of these sides.
  Loops getLoopsAround(Shape tile, unsigned vectorAxis, int64_t width) const;

  Nest nest;
  const Machine &machine;
  Shape sizes;
  std::vector<Access> reads;
  Access write;
  Access largest; // The read that touches most.
  int64_t elementBytes;
  int64_t lanes;
  int64_t work; // At each point.
};

/// Roughly the number of scalar instructions at one point.
int64_t estimateWork(Nest nest);
/// With more, arithmetic takes the time, and not loads.
constexpr int64_t CheapWork = 12;
/// 1, unless it takes many times as long as an addition, as a division or `exp` does.
int64_t getCost(Operation &op);
bool hasSlowOperation(Nest nest);
/// How many tasks a group is worth. That does not depend on the machine.
int64_t countTasks(ArrayRef<Nest> group);

/// Into how many tasks, up to `wanted`, the tied axis can be cut. Each needs totals of its own for
/// what is reduced along it, and those should cost little beside its work.
int64_t limitParts(ArrayRef<Nest> group, const Ties &ties, int64_t wanted);

/// The size, a multiple of `unit`, that cuts `total` into `parts` most evenly.
int64_t divideEvenly(int64_t total, int64_t parts, int64_t unit);
/// A piece of an axis should be a multiple of this, or it would cramp the nest's own loops.
int64_t getUnit(Nest nest, unsigned axis);

/// Stages a value of the nest's region inside the loops `around`.
Stage makeStage(Value value, ArrayRef<Loop> around, const Loops &filling);

/// Gives a nest its schedule, and tells the observer why.
void choose(StringRef recipe, Nest nest, const Schedule &schedule, StringRef reason,
            Rewriter &rewriter);

/// Sets the inner loops and stages of a schedule, and gives its reason. Or it gives null.
using Recipe = const char *(*)(const Survey &, Schedule &);
/// A pass that offers the recipe each nest that has no inner loops yet.
Pass createRecipePass(StringRef name, StringRef description, Recipe recipe, const Machine &machine);

} // namespace toy
