// Exercise: add -emit=calls, which says what each function calls.
//
// For   def main() { print(layer(x, w) + layer(y, w)); }
// print main: print layer
//
// List each name once, in the order that a reader of the source meets them. The two `walk`
// functions and `getExpressions`, at the end of ch1/AST.h, do most of the work.
#include "ch1/Chapter1.h"
#include "ch1/tools/Tools1.h"

using namespace toy;

static std::vector<StringRef> findCallees([[maybe_unused]] const ast::FunctionDecl &function) {
  std::vector<StringRef> callees;
  // Your code goes here.
  return callees;
}

namespace {

class Exercise : public Chapter1 {
public:
  Exercise() {
    addAction("calls", "What each function calls", [this](raw_ostream &os) {
      std::optional<ast::File> file = parse();
      if (!file)
        return failure();
      for (const auto &function : file->functions) {
        os << function->name << ":";
        for (StringRef callee : findCallees(*function))
          os << " " << callee;
        os << "\n";
      }
      return success();
    });
  }
};

} // namespace

int main(int argc, char **argv) { return runWithTools<Exercise, Tools1>(argc, argv); }
