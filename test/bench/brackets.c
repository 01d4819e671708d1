// brackets.toy as a C programmer would write it, with integer indices, no checks, and the best cost
// in a variable. Prints the result, and the milliseconds of all steps.
#include "clock.h"

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

enum { Count = 400 };
static double size[Count + 1];
static double cost[Count][Count];

/// Toy's `random`.
static double getRandom(uint64_t seed, uint64_t position) {
  uint64_t z = ((seed << 32) + position + 1) * 0x9E3779B97F4A7C15;
  z = (z ^ (z >> 30)) * 0xBF58476D1CE4E5B9;
  z = (z ^ (z >> 27)) * 0x94D049BB133111EB;
  return (double)((z ^ (z >> 31)) >> 11) * 0x1p-53;
}

int main(int argc, char **argv) {
  long steps = argc > 1 ? atol(argv[1]) : 1;
  double total = 0;
  double start = getMilliseconds();
  for (long step = 0; step < steps; ++step) {
    for (long i = 0; i <= Count; ++i)
      size[i] = (int)(getRandom(step, i) * 90) + 10;
    for (long length = 1; length < Count; ++length)
      for (long i = 0, j = length; j < Count; ++i, ++j) {
        double best = 1e300;
        for (long k = i; k < j; ++k) {
          double way = cost[i][k] + cost[k + 1][j] + size[i] * size[k + 1] * size[j + 1];
          best = way < best ? way : best;
        }
        cost[i][j] = best;
      }
    total += cost[0][Count - 1];
  }
  printf("%f %f\n", total, getMilliseconds() - start);
}
