// Exercise: add the builtin peak(x), which says where the largest element of x is.
//
// The result is a scalar: the position in row-major order, from 0. As in NumPy, the first of equal
// elements wins, and a NaN counts as larger than any number. There are two steps:
//   1. Write the row of "toy.peak", with its name as a builtin, its type rule and its meaning.
//      ch2/dialect/TensorOps.cpp has others like it.
//   2. Pass it to `addOps`, which gives it to the reader, the front end and the interpreter.
#include "ch2/Chapter2.h"
#include "ch2/interp/Handlers.h"
#include "ch2/tools/Tools2.h"

#include <cmath>

using namespace toy;

// Your row goes here.

namespace {

class Exercise : public Chapter2 {
public:
  Exercise() { addOps({}); }
};

} // namespace

int main(int argc, char **argv) { return runWithTools<Exercise, Tools2>(argc, argv); }
