// toyc-ch4.
#include "ch4/Chapter4.h"

int main(int argc, char **argv) { return toy::Chapter4().main(argc, argv); }
