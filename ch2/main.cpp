// toyc-ch2: the compiler, with the tools that watch it.
#include "ch2/Chapter2.h"
#include "ch2/tools/Tools2.h"

int main(int argc, char **argv) {
  return toy::runWithTools<toy::Chapter2, toy::Tools2>(argc, argv);
}
