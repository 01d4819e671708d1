// The passes that are built on cloning.
#include "ch5/dialect/LoopOps.h"
#include "ch5/dialect/NestOps.h"
#include "test/unit/Catch.h"
#include "test/unit/Compiler.h"

namespace toy {

using Names = std::vector<std::string>;

static Names getCallees(Function function) {
  Names names;
  for (Operation *call : findOps(function, ops::GenericCall))
    names.push_back(call->get(attr::Callee).str());
  return names;
}

TEST_CASE_METHOD(Compiler, "On one element, an operation takes no tensor", "[passes]") {
  generate("def main() { print(exp(ones(2))); }");
  runThrough("lower");
  Function main = getFunction("main");
  Operation &exp = getOnlyOp(main, getBuiltin("exp"));
  exp.getOpOperands()[0].set(findOps(main, nest::Compute).front()->getResult());
  CHECK(verifyModule() == "'math.exp' needs operands of its result's type");
}

TEST_CASE_METHOD(Compiler, "There is one cached clone for each function and argument types",
                 "[cloning]") {
  generate(R"(
    def twice(x) { return x + x; }
    def main() { print(twice([1, 2]), twice([1, 2, 3]), twice([3, 4])); }
  )");
  runThrough("specialize");
  CHECK(listFunctions() == "main; twice(<2>); twice(<3>)");
  CHECK(getCallees(getFunction("main")) == Names{"twice(<2>)", "twice(<3>)", "twice(<2>)"});
  Type row = TensorType::get(context, {3});
  CHECK(getFunction("twice(<3>)").getType() == FunctionType::get(context, row, row));
}

TEST_CASE_METHOD(Compiler, "A constant that a shape needs is dropped from the clone", "[cloning]") {
  generate(R"(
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
  generate(R"(
    def fib(n) { if n < 2 { return n; } return fib(n - 1) + fib(n - 2); }
    def main() { print(fib(10), fib(20)); }
  )");
  runThrough("specialize");
  CHECK(listFunctions() == "main; fib(<>)");
  CHECK(getCallees(getFunction("fib(<>)")) == Names{"fib(<>)", "fib(<>)"});
}

TEST_CASE_METHOD(Compiler, "The inliner clones the callee at each call", "[cloning]") {
  generate(R"(
    def grow(x) { return exp(x); }
    def main() { print(grow(grow([1, 2]))); }
  )");
  Location written = getOnlyOp(getFunction("grow"), getBuiltin("exp")).getLoc();
  runThrough("inline");
  CHECK(listFunctions() == "main");
  std::vector<Operation *> copies = findOps(getFunction("main"), getBuiltin("exp"));
  REQUIRE(copies.size() == 2);
  CHECK(copies[1]->getOperand(0) == copies[0]->getResult());
  CHECK(copies[0]->getLoc() == written);
  CHECK(copies[1]->getLoc() == written);
}

TEST_CASE_METHOD(Compiler, "Fusion clones the producer where it is read", "[cloning]") {
  generate("def main() { print(sin(exp([1, 2, 3]))); }");
  runThrough("lower");
  REQUIRE(findOps(getFunction("main"), nest::Compute).size() == 2);
  Location written = getOnlyOp(getFunction("main"), getBuiltin("exp")).getLoc();

  runThrough("fuse");
  Function main = getFunction("main");
  Operation &copy = getOnlyOp(main, getBuiltin("exp"));
  CHECK(copy.getParentOp() == &getOnlyOp(main, nest::Compute));
  CHECK(getOnlyOp(main, getBuiltin("sin")).getOperand(0) == copy.getResult());
  CHECK(copy.getLoc() == written);
}

TEST_CASE_METHOD(Compiler, "Each side has its own copy of a host device function", "[cloning]") {
  generate(R"(
    host device def grow(x) { return exp(x); }
    kernel def growAll(x) { return grow(grow(x[thread(0)])); }
    def main() { print(grow(1), growAll[2]([1, 2])); }
  )");
  runThrough("split-sides");
  CHECK(getCallees(getFunction("main")) == Names{"grow"});
  CHECK(getCallees(getFunction("growAll")) == Names{"grow.device", "grow.device"});
  Operation &original = getOnlyOp(getFunction("grow"), getBuiltin("exp"));
  Operation &copy = getOnlyOp(getFunction("grow.device"), getBuiltin("exp"));
  CHECK(&copy != &original);
  CHECK(copy.getLoc() == original.getLoc());
}

} // namespace toy
