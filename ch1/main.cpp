// toyc-ch1: the compiler, with the tools that watch it.
#include "ch1/Chapter1.h"
#include "ch1/tools/Tools1.h"

int main(int argc, char **argv) {
  return toy::runWithTools<toy::Chapter1, toy::Tools1>(argc, argv);
}
