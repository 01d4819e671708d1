// toyc-ch7: the compiler, with the tools that watch it.
#include "ch7/Chapter7.h"
#include "ch7/tools/Tools7.h"

int main(int argc, char **argv) {
  return toy::runWithTools<toy::Chapter7, toy::Tools7>(argc, argv);
}
