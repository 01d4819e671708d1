// The passes that are built on cloning, and the listener that can watch them at work.
#include "ch4/passes/Passes.h"

#include "ch2/ir/Listener.h"
#include "ch5/dialect/LoopOps.h"
#include "ch5/dialect/NestOps.h"
#include "test/unit/Catch.h"
#include "test/unit/Compiler.h"

namespace toy {
namespace {

using Lines = std::vector<std::string>;

Lines getCallees(Function function) {
  Lines names;
  for (Operation *call : findOps(function, ops::GenericCall))
    names.push_back(call->getString("callee").str());
  return names;
}

/// Writes down what it hears, for as long as it lives.
class Recorder : public Listener {
public:
  explicit Recorder(Context &context) : context(context) { context.addListener(this); }
  ~Recorder() override { context.removeListener(this); }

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

  Context &context;
};

} // namespace

TEST_CASE_METHOD(Compiler, "There is one cached clone for each function and argument types",
                 "[cloning]") {
  compile(R"(
    def twice(x) { return x + x; }
    def main() { print(twice([1, 2]), twice([1, 2, 3]), twice([3, 4])); }
  )");
  runThrough("specialize");
  CHECK(listFunctions() == "main; twice(<2>); twice(<3>)");
  CHECK(getCallees(getFunction("main")) == Lines{"twice(<2>)", "twice(<3>)", "twice(<2>)"});
  Type row = TensorType::get(context, {3});
  CHECK(getFunction("twice(<3>)").getType() == FunctionType::get(context, row, row));
}

TEST_CASE_METHOD(Compiler, "A constant that a shape needs is dropped from the clone", "[cloning]") {
  compile(R"(
    def filled(n, x) { return ones(n) * x; }
    def main() { print(filled(3, 5), filled(3, 6), filled(4, 5)); }
  )");
  runThrough("specialize");
  CHECK(listFunctions() == "main; filled(3, <>); filled(4, <>)");
  Function filled = getFunction("filled(4, <>)");
  CHECK(filled.getType() ==
        FunctionType::get(context, TensorType::get(context, {}), TensorType::get(context, {4})));
  CHECK(getScalarConstant(getOnlyOp(filled, ops::Ones).getOperand(0)) == 4.0);
}

TEST_CASE_METHOD(Compiler, "fib has one clone, which calls itself", "[cloning]") {
  compile(R"(
    def fib(n) { if n < 2 { return n; } return fib(n - 1) + fib(n - 2); }
    def main() { print(fib(10), fib(20)); }
  )");
  runThrough("specialize");
  CHECK(listFunctions() == "main; fib(<>)");
  CHECK(getCallees(getFunction("fib(<>)")) == Lines{"fib(<>)", "fib(<>)"});
}

TEST_CASE_METHOD(Compiler, "The inliner clones the callee at each call", "[cloning]") {
  compile(R"(
    def grow(x) { return exp(x); }
    def main() { print(grow(grow([1, 2]))); }
  )");
  Location written = getOnlyOp(getFunction("grow"), ops::Exp).getLoc();
  runThrough("inline");
  CHECK(listFunctions() == "main");
  std::vector<Operation *> copies = findOps(getFunction("main"), ops::Exp);
  REQUIRE(copies.size() == 2);
  CHECK(copies[1]->getOperand(0) == copies[0]->getResult());
  CHECK(copies[0]->getLoc() == written);
  CHECK(copies[1]->getLoc() == written);
}

TEST_CASE_METHOD(Compiler, "Fusion clones the producer where it is read", "[cloning]") {
  compile("def main() { print(sin(exp([1, 2, 3]))); }");
  runThrough("lower");
  REQUIRE(findOps(getFunction("main"), nest::Generate).size() == 2);
  Location written = getOnlyOp(getFunction("main"), math::Exp).getLoc();

  runThrough("fuse");
  Function main = getFunction("main");
  Operation &copy = getOnlyOp(main, math::Exp);
  CHECK(copy.getParentOp() == &getOnlyOp(main, nest::Generate));
  CHECK(getOnlyOp(main, math::Sin).getOperand(0) == copy.getResult());
  CHECK(copy.getLoc() == written);
}

TEST_CASE_METHOD(Compiler, "Each side has its own copy of a host device function", "[cloning]") {
  compile(R"(
    host device def grow(x) { return exp(x); }
    kernel def growAll(x) { return grow(grow(x[thread(0)])); }
    def main() { print(grow(1), growAll[2]([1, 2])); }
  )");
  runThrough("split-sides");
  CHECK(getCallees(getFunction("main")) == Lines{"grow"});
  CHECK(getCallees(getFunction("growAll")) == Lines{"grow.device", "grow.device"});
  Operation &original = getOnlyOp(getFunction("grow"), ops::Exp);
  Operation &copy = getOnlyOp(getFunction("grow.device"), ops::Exp);
  CHECK(&copy != &original);
  CHECK(copy.getLoc() == original.getLoc());
}

TEST_CASE_METHOD(Compiler, "The listener hears each change that a pattern makes", "[listener]") {
  compile("def main() { print(pow([1, 2], 2)); }");
  runThrough("inline");
  Recorder recorder(context);
  canonicalize(getFunction("main"));
  llvm::erase_if(recorder.lines, [](StringRef line) { return line.starts_with("declined"); });
  CHECK(recorder.lines == Lines{"inserted toy.mul", "replaced toy.pow", "modified toy.print",
                                "erasing toy.pow", "applied square-by-multiplying",
                                "erasing toy.constant", "applied erase-dead"});
}

TEST_CASE_METHOD(Compiler, "Several listeners hear the same", "[listener]") {
  compile("def main() { print(pow([1, 2], 2)); }");
  Recorder first(context);
  Recorder second(context);
  runThrough("canonicalize");
  CHECK(first.hasHeard("applied square-by-multiplying"));
  CHECK(first.lines == second.lines);
}

TEST_CASE_METHOD(Compiler, "The module is valid after each rewrite of every pass", "[listener]") {
  struct Checker : Listener {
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

  compile(R"(
    kernel def k(x) { return x * thread(0); }
    def square(x) { return pow(x, 2); }
    def main() {
      var x = random(1, 1024, 1024);
      var e = exp(square(x @ x));
      var p = e / reshape(sum(e, 1), 1024, 1);
      print(p, transpose(p), p @ x[0], k[2]([1, 2] * 2));
    }
  )");
  context.addListener(&checker);
  runThrough("outline");
  context.removeListener(&checker);
  for (const char *rule : {"inline", "square-by-multiplying", "erase-dead", "cse", "fuse",
                           "reuse-inputs", "promote-to-stack", "parallelize-launches", "fuse-rows",
                           "tile", "jam-rows", "pack-products", "schedule", "outline"}) {
    CAPTURE(rule);
    CHECK(llvm::is_contained(checker.rules, rule));
  }
}

TEST_CASE_METHOD(Compiler, "A rule that declines says why", "[listener]") {
  compile(R"(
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
