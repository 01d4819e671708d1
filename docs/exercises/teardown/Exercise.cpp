// Exercise: add -emit=teardown, which says what the end of a struct's life would run.
//
// For each parameter of each function, it lists the destructors that would run, in order, if the
// owner of that value let it go. It calls the value `x`, and its parts by their paths:
//
//   ~Network x
//   ~Layer x.output
//   ~Layer x.hidden
//
// The syntax tree is gone by now, so all must come from the type. See ch3/StructTypes.h.
#include "ch2/tools/Tools2.h"
#include "ch3/Chapter3.h"

using namespace toy;

static void printTeardown([[maybe_unused]] Type type, [[maybe_unused]] const std::string &path,
                          [[maybe_unused]] raw_ostream &os) {
  // Your code goes here.
}

namespace {

class Exercise : public Chapter3 {
public:
  Exercise() {
    addModuleAction("teardown", "What destroying each parameter would run",
                    [](Module &module, raw_ostream &os) {
                      for (Function function : module.getFunctions())
                        if (!function.getName().starts_with("~"))
                          for (Type type : function.getType().getInputs())
                            printTeardown(type, "x", os);
                      return success();
                    });
  }
};

} // namespace

int main(int argc, char **argv) { return runWithTools<Exercise, Tools2>(argc, argv); }
