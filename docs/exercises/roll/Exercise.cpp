// Exercise: take one operation all the way from syntax to a GPU.
//
// roll(x, shift, axis) moves each element `shift` places along an axis. What falls off the end
// comes back at the start:
//
//   roll([1, 2, 3, 4], 1, 0) is [4, 1, 2, 3]
//
// The axis is static, and may be given as `axis=`. The shift is any whole number, and need not be
// static; messages call it "a shift". The result has the type of x, whose sizes may be `?` or 0.
//
// Write its row, its derivative and its lowering. If the lowering is one nest, then fusion,
// schedules, LLVM and the GPU need nothing more from you. The row of toy.cumsum, in
// ch2/dialect/ReductionOps.cpp, shows how to take an axis.
#include "ch2/interp/Handlers.h"
#include "ch4/grad/Reverser.h"
#include "ch7/Chapter7.h"
#include "ch7/tools/Tools7.h"

using namespace toy;

// Your code goes here, and in the constructor.

namespace {

class Exercise : public Chapter7 {
public:
  Exercise() { addOps({}); }
};

} // namespace

int main(int argc, char **argv) { return runWithTools<Exercise, Tools7>(argc, argv); }
