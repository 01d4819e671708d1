// Exercise: build a profiler, which counts the turns of each loop in compiled code.
//
// After the run, the compiler below prints `turnsByLine`: for each line of the source on which a
// `for` or a `while` starts, how many turns have begun there. Fill that table. It takes four parts:
//   1. An operation, toy.count_turn, which no program can write.
//   2. A pass that puts one at the start of the body of each loop.
//   3. Its lowering, to a call of the run-time library. The exercise require-finite has one.
//   4. The function that is called, and its row in `exports`.
//
// Count the program's own loops, whatever -opt does to them, and none that the compiler makes. So
// think about where in the pipeline the pass belongs. SourceManager::getPosition gives a line.
#include "ch6/Chapter6.h"
#include "ch6/tools/Tools6.h"

#include <map>

using namespace toy;

static std::map<int64_t, int64_t> turnsByLine;

// Your code goes here, and in the class.

namespace {

class Exercise : public Chapter6 {
protected:
  void printReports() override {
    Chapter6::printReports();
    for (auto [line, turns] : turnsByLine)
      llvm::outs() << "line " << line << ": " << turns << "\n";
  }
};

} // namespace

int main(int argc, char **argv) { return runWithTools<Exercise, Tools6>(argc, argv); }
