// sieve.toy as a C programmer would write it, with integer indices and no checks, but the same
// array of doubles. Prints the result, and the milliseconds of all steps.
#include "clock.h"

#include <stdio.h>
#include <stdlib.h>

enum { Size = 500000 };
static double prime[Size];

int main(int argc, char **argv) {
  long steps = argc > 1 ? atol(argv[1]) : 1;
  long total = 0;
  double start = getMilliseconds();
  for (long round = 0; round < steps; ++round) {
    for (long i = 0; i < Size; ++i)
      prime[i] = 1;
    for (long i = 2 + round % 2; i < Size; ++i) {
      if (prime[i] == 0)
        continue;
      ++total;
      for (long j = i * i; j < Size; j += i)
        prime[j] = 0;
    }
  }
  printf("%ld %f\n", total, getMilliseconds() - start);
}
