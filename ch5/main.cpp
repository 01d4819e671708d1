// toyc-ch5: the compiler, with the tools that watch it.
#include "ch5/Chapter5.h"
#include "ch5/tools/Tools5.h"

int main(int argc, char **argv) {
  return toy::runWithTools<toy::Chapter5, toy::Tools5>(argc, argv);
}
