// toyc-ch5.
#include "ch5/Chapter5.h"

int main(int argc, char **argv) { return toy::Chapter5().main(argc, argv); }
