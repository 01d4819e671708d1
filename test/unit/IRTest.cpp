// Use lists, the verifier, liveness and the call graph.
#include "ch2/ir/Liveness.h"
#include "test/unit/Catch.h"
#include "test/unit/Compiler.h"

namespace toy {

TEST_CASE_METHOD(Compiler, "Use lists follow operands as they change", "[ir]") {
  generate("def f(a, b) { print(a * a - a); }");
  Function function = getFunction("f");
  Value a = function.getArgument(0);
  Value b = function.getArgument(1);
  Operation &product = getOnlyOp(function, ops::Mul);
  REQUIRE(a.getUses().size() == 3);
  REQUIRE_FALSE(b.hasUses());

  SECTION("one operand, from each place in the list") {
    for (OpOperand *use : a.getUses()) {
      use->set(b);
      CHECK(use->getOwner()->getOperand(use->getOperandNumber()) == b);
      CHECK(b.getUses() == SmallVector<OpOperand *>{use});
      CHECK(a.getUses().size() == 2);
      use->set(a);
    }
  }
  SECTION("every use") {
    a.replaceAllUsesWith(b);
    CHECK_FALSE(a.hasUses());
    CHECK(b.getUses().size() == 3);
    CHECK(product.getOperands() == Values{b, b});
  }
  SECTION("every use, by the same value") {
    a.replaceAllUsesWith(a);
    CHECK(a.getUses().size() == 3);
  }
  SECTION("erasing a user") {
    product.erase();
    CHECK(a.getUses().size() == 1);
    CHECK_FALSE(getOnlyOp(function, ops::Sub).getOperand(0));
  }
}

TEST_CASE_METHOD(Compiler, "The verifier rejects broken IR", "[ir]") {
  generate(R"(
    def g() {}
    def f(x) { var y = exp(x); if x { print(sin(y)); } g(); return cos(y); }
  )");
  REQUIRE(verifyModule().empty());
  Function f = getFunction("f");
  Operation &exp = getOnlyOp(f, getBuiltin("exp"));
  OpOperand &cosOperand = getOnlyOp(f, getBuiltin("cos")).getOpOperands()[0];
  Builder builder(context);
  builder.setInsertionPoint(exp);

  std::string expected = "'toy.cos' uses a value that is not defined before it";
  SECTION("a use before the definition") { builder.insert(cosOperand.getOwner()); }
  SECTION("a use outside the region") {
    cosOperand.set(getOnlyOp(f, getBuiltin("sin")).getResult());
  }
  SECTION("a use of an erased value") {
    Value erased = createScalar(builder, 1);
    cosOperand.set(erased);
    erased.getDefiningOp()->erase();
  }
  SECTION("too few operands") {
    builder.createValue(ops::Add, f.getArgument(0), exp.getResult().getType());
    expected = "'toy.add' has the wrong number of operands";
  }
  SECTION("a result that is no tensor") {
    exp.getResult().setType(NoneType::get(context));
    expected = "'toy.exp' works only on tensors";
  }
  SECTION("no terminator") {
    f.getBody().getTerminator().erase();
    expected = "'f' has a block that does not end in a terminator";
  }
  SECTION("a terminator too early") {
    builder.create(ops::Return, f.getArgument(0));
    expected = "'toy.return' must be the last in its block";
  }
  SECTION("an empty region") {
    builder.create(ops::If, f.getArgument(0));
    expected = "'toy.if' has an empty region";
  }
  SECTION("a missing callee") {
    getFunction("g").erase();
    expected = "'toy.generic_call' calls 'g', which is not defined";
  }
  SECTION("arguments unlike the type") {
    f.setType({}, f.getType().getResults());
    expected = "'f' has block arguments that do not match its type";
  }
  SECTION("a return unlike the type") {
    f.setType(f.getType().getInputs(), {});
    expected = "'toy.return' does not match the result type of its function";
  }
  CHECK(verifyModule() == expected);
}

TEST_CASE_METHOD(Compiler, "A value dies at its last operand", "[ir]") {
  generate("def f(x) { print(exp(x)); print(x * x); }");
  Function f = getFunction("f");
  Liveness liveness(f);
  Operation &exp = getOnlyOp(f, getBuiltin("exp"));
  Operation &product = getOnlyOp(f, ops::Mul);
  CHECK_FALSE(liveness.isLastUse(exp.getOpOperands()[0]));
  CHECK_FALSE(liveness.isLastUse(product.getOpOperands()[0]));
  CHECK(liveness.isLastUse(product.getOpOperands()[1]));
  CHECK(liveness.getDyingAt(exp).empty());
  CHECK(Values(liveness.getDyingAt(product)) == Values{f.getArgument(0)});
}

TEST_CASE_METHOD(Compiler, "A value can die in each branch, but not inside a loop", "[ir]") {
  generate(R"(
    def f(x, y, c) {
      if c { print(sin(x)); } else { print(cos(x)); }
      for i in range(3) { print(y - i); }
    })");
  Function f = getFunction("f");
  Liveness liveness(f);
  CHECK(liveness.isLastUse(getOnlyOp(f, getBuiltin("sin")).getOpOperands()[0]));
  CHECK(liveness.isLastUse(getOnlyOp(f, getBuiltin("cos")).getOpOperands()[0]));
  CHECK_FALSE(liveness.isLastUse(getOnlyOp(f, ops::Sub).getOpOperands()[0]));
  CHECK(liveness.isLastUse(getOnlyOp(f, ops::Sub).getOpOperands()[1]));
  CHECK(llvm::is_contained(liveness.getDyingAt(getOnlyOp(f, ops::For)), f.getArgument(1)));
}

TEST_CASE_METHOD(Compiler, "The call graph finds cycles, and puts callees first", "[ir]") {
  generate(R"(
    def main() { a(); leaf(); }
    def a() { b(); }
    def b() { c(); again(); }
    def c() { a(); }
    def again() { again(); leaf(); }
    def leaf() {}
  )");
  CallGraph graph(module);
  for (const char *name : {"a", "b", "c"})
    CHECK(graph.areInOneCycle(getFunction(name), getFunction("b")));
  CHECK(graph.isRecursive(getFunction("again")));
  CHECK_FALSE(graph.areInOneCycle(getFunction("b"), getFunction("again")));
  CHECK_FALSE(graph.isRecursive(getFunction("main")));
  CHECK_FALSE(graph.isRecursive(getFunction("leaf")));
  CHECK(graph.getCallsIn(getFunction("b")).size() == 2);
  CHECK(graph.getCallsTo(getFunction("leaf")).size() == 2);

  ArrayRef<Function> order = graph.getBottomUpOrder();
  REQUIRE(order.size() == 6);
  CHECK(order[0] == getFunction("leaf"));
  CHECK(order[1] == getFunction("again"));
  CHECK(order[5] == getFunction("main"));
}

} // namespace toy
