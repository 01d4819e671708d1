// Exercise: give the builtin solve(a, b) its derivative.
//
// It finds the x for which a @ x is b. `a` is a square matrix, and `b` a vector or a matrix. The
// row is written, but its meaning is a C++ function, which `grad` cannot see into. Write the rule.
//
// Do not differentiate the elimination. Start from a @ x = b, change a and b a little, and ask how
// x has to change. The answer needs one more solve for each share. The rules for `@`, at the end of
// ch4/grad/TensorRules.cpp, show what a Step can do.
#include "ch2/interp/Handlers.h"
#include "ch4/Chapter4.h"
#include "ch4/grad/Reverser.h"
#include "ch4/tools/Tools4.h"

#include <cmath>

using namespace toy;

namespace {
struct SolveOp {
  enum : uint8_t { A, B };
};
} // namespace

static Type inferSolve(const TypeQuery &query) {
  auto explain = [&] { return "cannot solve with shapes " + query.formatBoth(0, 1); };
  size_t rank = query.getShape(SolveOp::B).size();
  if (query.getShape(SolveOp::A).size() != 2 || rank < 1 || rank > 2)
    fail(explain());
  query.match({SolveOp::A, 0}, {SolveOp::A, 1}, explain);
  query.match({SolveOp::A, 0}, {SolveOp::B, 0}, explain);
  return query.getTensorType(query.getShape(SolveOp::B), query.promote());
}

/// Gauss and Jordan's elimination, on rows that hold `a` and then `b`.
static RuntimeValue evaluateSolve(const Evaluation &e) {
  int64_t n = e.shape.front();
  int64_t width = countElements(e.shape.drop_front());
  std::vector<std::vector<double>> rows(n);
  for (int64_t i = 0; i < n; ++i) {
    llvm::append_range(rows[i], getElements(e.operands[SolveOp::A]).slice(i * n, n));
    llvm::append_range(rows[i], getElements(e.operands[SolveOp::B]).slice(i * width, width));
  }
  for (int64_t pivot = 0; pivot < n; ++pivot) {
    for (int64_t i = pivot + 1; i < n; ++i)
      if (std::abs(rows[i][pivot]) > std::abs(rows[pivot][pivot]))
        rows[i].swap(rows[pivot]);
    for (int64_t i = 0; i < n; ++i) {
      double factor = i == pivot ? 0 : rows[i][pivot] / rows[pivot][pivot];
      for (int64_t j = 0; j < n + width; ++j)
        rows[i][j] -= factor * rows[pivot][j];
    }
  }
  return e.generate([&](int64_t at) {
    int64_t i = at / width;
    return rows[i][n + at % width] / rows[i][i];
  });
}

constexpr OpDefinition Solve{.name = "toy.solve",
                             .operands = 2,
                             .traits = Pure | OnTensors | Inexact,
                             .builtin = "solve",
                             .inferType = inferSolve,
                             .evaluate = evaluateSolve};

// Your rule goes here.

namespace {

class Exercise : public Chapter4 {
public:
  Exercise() {
    addOps({&Solve});
    // Its row in `derivatives` goes here.
  }
};

} // namespace

int main(int argc, char **argv) { return runWithTools<Exercise, Tools4>(argc, argv); }
