// toyc-ch6.
#include "ch6/Chapter6.h"

int main(int argc, char **argv) { return toy::Chapter6().main(argc, argv); }
