// toyc-ch3.
#include "ch3/Chapter3.h"

int main(int argc, char **argv) { return toy::Chapter3().main(argc, argv); }
