// Exercise: add -emit=live, which prints the IR without the operations that do not matter.
//
// An operation is dead if nothing uses its results, and running it has no other effect. Erase every
// dead operation, at any depth, and those that die as a result. Name no particular operation: the
// traits in ch2/ir/OpDefinition.h say enough, if you read their comments to the end.
#include "ch2/Chapter2.h"
#include "ch2/ir/Verifier.h"
#include "ch2/tools/Tools2.h"

using namespace toy;

static void eraseDeadCode([[maybe_unused]] Block &block) {
  // Your code goes here. Value::hasUses, Operation::hasTrait and Operation::erase will help.
}

namespace {

class Exercise : public Chapter2 {
public:
  Exercise() {
    addModuleAction("live", "The IR without dead code", [this](Module &module, raw_ostream &os) {
      for (Function function : module.getFunctions())
        if (!function.isDeclaration())
          eraseDeadCode(function.getBody());
      return failed(verify(module, diagnostics)) ? failure() : emitToyIR(module, os);
    });
  }
};

} // namespace

int main(int argc, char **argv) { return runWithTools<Exercise, Tools2>(argc, argv); }
