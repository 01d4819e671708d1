// toyc-bare: the whole compiler, linked without any tool.
#include "ch7/Chapter7.h"

int main(int argc, char **argv) { return toy::Chapter7().main(argc, argv); }
