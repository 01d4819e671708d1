// toyc-ch2.
#include "ch2/Chapter2.h"

int main(int argc, char **argv) { return toy::Chapter2().main(argc, argv); }
