// toyc-ch3: the compiler, with the tools that watch it.
#include "ch2/tools/Tools2.h"
#include "ch3/Chapter3.h"

int main(int argc, char **argv) {
  return toy::runWithTools<toy::Chapter3, toy::Tools2>(argc, argv);
}
