// toyc-ch4: the compiler, with the tools that watch it.
#include "ch4/Chapter4.h"
#include "ch4/tools/Tools4.h"

int main(int argc, char **argv) {
  return toy::runWithTools<toy::Chapter4, toy::Tools4>(argc, argv);
}
