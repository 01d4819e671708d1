// toyc-ch1.
#include "ch1/Chapter1.h"

int main(int argc, char **argv) { return toy::Chapter1().main(argc, argv); }
