// What an observer hears of the passes at work.
#include "ch2/ir/Observer.h"

#include "ch4/passes/Passes.h"
#include "ch4/tools/Attachment.h"
#include "test/unit/Catch.h"
#include "test/unit/Compiler.h"

namespace toy {
namespace {

using Lines = std::vector<std::string>;

/// Writes down what it hears, for as long as it lives.
class Recorder : public Observer {
public:
  explicit Recorder(Context &context) : attachment(context, *this) {}

  void notifyInserted(Operation &op) override { add("inserted " + op.getName()); }
  void notifyModified(Operation &op) override { add("modified " + op.getName()); }
  void notifyReplaced(Operation &op, ArrayRef<Value>) override { add("replaced " + op.getName()); }
  void notifyErasing(Operation &op) override { add("erasing " + op.getName()); }
  void notifyApplied(StringRef rule, Location, Function) override { add("applied " + rule); }
  void notifyDeclined(StringRef rule, Operation &, const Twine &reason, Operation *) override {
    add("declined " + rule + ": " + reason);
  }

  bool hasHeard(StringRef line) const { return llvm::is_contained(lines, line); }

  Lines lines;

private:
  void add(const Twine &line) { lines.push_back(line.str()); }

  Attachment attachment;
};

} // namespace

TEST_CASE_METHOD(Compiler, "The observer hears each change that a pattern makes", "[observer]") {
  generate("def main() { print(pow([1, 2], 2)); }");
  runThrough("inline");
  Recorder recorder(context);
  createCanonicalizePass().run(module);
  llvm::erase_if(recorder.lines, [](StringRef line) { return line.starts_with("declined"); });
  CHECK(recorder.lines == Lines{"inserted toy.mul", "replaced toy.pow", "modified toy.print",
                                "erasing toy.pow", "applied square-by-multiplying",
                                "erasing toy.constant", "applied erase-dead"});
}

TEST_CASE_METHOD(Compiler, "Several observers hear the same", "[observer]") {
  generate("def main() { print(pow([1, 2], 2)); }");
  Recorder first(context);
  Recorder second(context);
  runThrough("canonicalize");
  CHECK(first.hasHeard("applied square-by-multiplying"));
  CHECK(first.lines == second.lines);
}

TEST_CASE_METHOD(Compiler, "The module is valid after each rewrite of every pass", "[observer]") {
  struct Checker : Observer {
    explicit Checker(Compiler &compiler) : compiler(compiler) {}
    void notifyApplied(StringRef rule, Location, Function function) override {
      CAPTURE(rule.str());
      CHECK(function.getParent() == &compiler.module);
      CHECK(compiler.verifyModule().empty());
      rules.push_back(rule.str());
    }
    Compiler &compiler;
    Lines rules;
  } checker(*this);

  generate(R"(
    kernel def k(x) { return x * thread(0); }
    def square(x) { return pow(x, 2); }
    def main() {
      var x = random(1, 1024, 1024);
      var e = exp(square(x @ x));
      var p = e / reshape(sum(e, 1), 1024, 1);
      print(p, transpose(p), p @ x[0], k[2]([1, 2] * 2));
    }
  )");
  context.observer = &checker;
  runThrough("outline");
  context.observer = nullptr;
  for (const char *rule : {"inline", "square-by-multiplying", "erase-dead", "cse", "fuse",
                           "reuse-inputs", "promote-to-stack", "parallelize-launches", "fuse-rows",
                           "tile", "jam-rows", "pack-products", "schedule", "outline"}) {
    CAPTURE(rule);
    CHECK(llvm::is_contained(checker.rules, rule));
  }
}

TEST_CASE_METHOD(Compiler, "A rule that declines says why", "[observer]") {
  generate(R"(
    def count(n) { if n < 1 { return 0; } return count(n - 1) + 1; }
    def main() { var x = exp([1, 2]); print(x / 3, x + count(2)); }
  )");
  Recorder recorder(context);
  runThrough("fuse");
  CAPTURE(recorder.lines);
  CHECK(recorder.hasHeard("declined inline: the function is recursive"));
  CHECK(recorder.hasHeard(
      "declined divide-by-multiplying: the divisor is not a constant power of two"));
  CHECK(recorder.hasHeard("declined fuse: it has more than one use"));
}

} // namespace toy
