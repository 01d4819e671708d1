// Exercise: find the lines that drag a tensor home on every turn of a loop.
//
// docs/book/ch7/moves.toy copies ten megabytes because of one line, and nothing says so. Write the
// check that does. Report the error "this brings a tensor back from the GPU on every turn" wherever
// the host reads or writes a buffer of more than 32,768 elements, inside a loop that also launches
// a kernel. That loop may be any of those around it.
//
// It runs just after `offload`, so --target=gpu-sim --print-after=offload shows what it sees.
// ch7/offload/GpuOps.h has the names of the calls.
#include "docs/exercises/Exercise.h"

#include "ch7/Chapter7.h"
#include "ch7/offload/GpuOps.h"
#include "ch7/tools/Tools7.h"

using namespace toy;

static void findRoundTrips([[maybe_unused]] Function function,
                           [[maybe_unused]] Diagnostics &diagnostics) {
  // Your code goes here.
}

namespace {

class Exercise : public Chapter7 {
public:
  Pipeline getPipeline() override {
    auto check = [this](Function function) { findRoundTrips(function, diagnostics); };
    Pass added{"find-round-trips", Pass::Required,
               "Reports data that goes to the host and back in a loop", onEachFunction(check)};
    return insertBefore("version-loops", added, Chapter7::getPipeline());
  }
};

} // namespace

int main(int argc, char **argv) { return runWithTools<Exercise, Tools7>(argc, argv); }
