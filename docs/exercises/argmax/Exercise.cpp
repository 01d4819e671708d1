// Exercise: add the builtin argmax(x), which says where the largest element of x is.
//
// The result is a scalar: the position in row-major order, from 0. As in NumPy, the first of equal
// elements wins, and a NaN counts as larger than any number. There are four steps:
//   1. Define the operation "toy.argmax". ch2/dialect/Ops.cpp has the others.
//   2. Add it to `dialect`, so that IR text that holds it can be read.
//   3. Add it to `language.builtins`, so that programs can call it.
//   4. Add a handler to `handlers`, so that it runs. See ch2/interp/RuntimeValue.h.
#include "ch2/Chapter2.h"

#include <cmath>

using namespace toy;

// Your definition goes here.

namespace {

class Exercise : public Chapter2 {
public:
  Exercise() {
    dialect.addOps({});
    // Your builtin and your handler go here.
  }
};

} // namespace

int main(int argc, char **argv) { return Exercise().main(argc, argv); }
