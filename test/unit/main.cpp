// Runs the unit tests.
#define CATCH_CONFIG_RUNNER
#include "test/unit/Catch.h"

// NOLINTNEXTLINE(bugprone-exception-escape): Catch2 catches whatever a test throws.
int main(int argc, char **argv) { return Catch::Session().run(argc, argv); }
