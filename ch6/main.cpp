// toyc-ch6: the compiler, with the tools that watch it.
#include "ch6/Chapter6.h"
#include "ch6/tools/Tools6.h"

int main(int argc, char **argv) {
  return toy::runWithTools<toy::Chapter6, toy::Tools6>(argc, argv);
}
