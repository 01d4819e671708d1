// One case for each promise that cloning makes.
#include "ch4/cloning/Cloning.h"

#include "test/unit/Catch.h"
#include "test/unit/Compiler.h"

namespace toy {
namespace {

/// A function of three arguments, each of its own type, that prints them.
struct ThreeArguments : Compiler {
  ThreeArguments() {
    read(R"(
      toy.func @f(%a: tensor<2xf64>, %b: tensor<f64>, %c: tensor<3xf64>) {
        toy.print %a : tensor<2xf64>
        toy.print %b : tensor<f64>
        toy.print %c : tensor<3xf64>
        toy.return
      })");
    original = getFunction("f");
  }

  Attribute number(int64_t value) { return IntegerAttr::get(context, value); }
  Type getInput(unsigned i) const { return original.getType().getInputs()[i]; }

  Function declare(FunctionType type) {
    Function function = Function::create(context, {}, "g", type);
    module.push_back(function);
    return function;
  }

  /// Clones the original into the module, with a constant in place of its second argument.
  Function cloneWithoutSecond() {
    Builder builder(context);
    builder.setInsertionPointToStart(original.getBody());
    Value constant = createScalar(builder, 7);
    mapping.map(original.getArgument(1), constant);
    Function copy = cloneIntoModule();
    constant.replaceAllUsesWith(mapping.lookup(constant));
    return copy;
  }

  Function cloneIntoModule() {
    Function copy = clone(original, mapping);
    module.push_back(copy);
    return copy;
  }

  Function original;
  IRMapping mapping;
};

Values getPrinted(Function function) {
  Values printed;
  for (Operation *print : findOps(function, ops::Print))
    printed.push_back(print->getOperand(0));
  return printed;
}

} // namespace

TEST_CASE_METHOD(Compiler, "A clone is deep, nested regions too, and has no parent", "[cloning]") {
  generate(R"(
    def f(x, n) {
      for i in range(n) { while x < i { if x > 0 { x = x * 2; } else { x = x + i; } } }
      return x;
    })");
  Function original = getFunction("f");
  const std::string text = printWithoutName(original);
  IRMapping mapping;
  Function copy = clone(original, mapping);
  CHECK(copy.getParent() == nullptr);
  CHECK(copy.getName() == original.getName());
  module.push_back(copy);

  Operation &product = getOnlyOp(original, ops::Mul);
  Operation &copiedProduct = getOnlyOp(copy, ops::Mul);
  CHECK(&copiedProduct != &product);
  CHECK(copiedProduct.getParentFunction() == copy);
  CHECK(copiedProduct.getLoc() == product.getLoc());
  CHECK(mapping.lookup(product.getResult()) == copiedProduct.getResult());

  // Anything that the two shared would go with the original.
  original.erase();
  REQUIRE(verifyModule().empty());
  CHECK(printWithoutName(copy) == text);
}

TEST_CASE_METHOD(ThreeArguments,
                 "A mapped argument is dropped from the type, the block and the attributes",
                 "[cloning]") {
  for (unsigned i = 0; i < 3; ++i)
    original.getArgAttrs(i).set("position", number(i));
  Function copy = cloneWithoutSecond();

  CHECK(copy.getType() == FunctionType::get(context, {getInput(0), getInput(2)}, {}));
  REQUIRE(copy.getBody().getNumArguments() == 2);
  REQUIRE(copy.getStorage()->argumentAttributes.size() == 2);
  CHECK(copy.getArgAttrs(0).get("position") == number(0));
  CHECK(copy.getArgAttrs(1).get("position") == number(2));

  Values printed = getPrinted(copy);
  CHECK(printed[0] == copy.getArgument(0));
  CHECK(getScalarConstant(printed[1]) == 7.0);
  CHECK(printed[2] == copy.getArgument(1));
  CHECK(getPrinted(original) == original.getBody().getArguments());
  CHECK(verifyModule().empty());
}

TEST_CASE_METHOD(ThreeArguments, "A function with no body keeps its whole signature", "[cloning]") {
  mapping.map(original.getArgument(0), original.getArgument(1));
  Function declaration = declare(original.getType());
  declaration.getArgAttrs(2).set("position", number(2));
  Function copy = clone(declaration, mapping);
  module.push_back(copy);
  CHECK(copy.isDeclaration());
  REQUIRE(copy.getType() == declaration.getType());
  CHECK(copy.getArgAttrs(2).get("position") == number(2));
}

TEST_CASE_METHOD(ThreeArguments, "cloneInto merges attributes", "[cloning]") {
  Function dest = declare(original.getType());
  original.getAttrs() = {{"source", number(1)}, {"both", number(2)}};
  dest.getAttrs() = {{"both", number(2)}, {"dest", number(3)}};
  original.getArgAttrs(1).set("source", number(4));
  dest.getArgAttrs(1).set("dest", number(5));

  REQUIRE(succeeded(cloneInto(original, dest, mapping, diagnostics)));
  CHECK(dest.getAttrs() ==
        AttributeList{{"both", number(2)}, {"dest", number(3)}, {"source", number(1)}});
  CHECK(dest.getArgAttrs(1) == AttributeList{{"dest", number(5)}, {"source", number(4)}});
  CHECK(getPrinted(dest) == dest.getBody().getArguments());
  CHECK(verifyModule().empty());
}

TEST_CASE_METHOD(ThreeArguments, "A conflict in cloneInto is a reported failure", "[cloning]") {
  Function dest = declare(original.getType());
  original.getAttrs() = {{"harmless", number(0)}, {"level", number(1)}};
  original.getArgAttrs(2).set("align", number(8));
  std::string reason;
  SECTION("of attributes") {
    dest.getAttrs().set("level", number(2));
    reason = "they disagree on the attribute 'level'";
  }
  SECTION("of argument attributes") {
    dest.getArgAttrs(2).set("align", number(16));
    reason = "they disagree on the attribute 'align'";
  }
  SECTION("of types") {
    dest.setType({}, {});
    reason = "their types differ";
  }
  SECTION("of bodies") {
    dest.addEntryBlock();
    reason = "it already has a body";
  }

  const std::string before = printWithoutName(dest);
  CHECK(failed(cloneInto(original, dest, mapping, diagnostics)));
  CHECK(takeError() == "cannot clone 'f' into 'g': " + reason);
  CHECK(printWithoutName(dest) == before);
  CHECK_FALSE(dest.getAttrs().get("harmless"));
  CHECK_FALSE(mapping.lookup(original.getArgument(0)));
}

// The next three go wrong in MLIR 22.

TEST_CASE_METHOD(ThreeArguments, "Dropping the only argument with attributes gives a valid clone",
                 "[cloning]") {
  original.getArgAttrs(1).set("noalias", UnitAttr::get(context));
  Function copy = cloneWithoutSecond();
  CHECK(copy.getStorage()->argumentAttributes == std::vector<AttributeList>(2));
  CHECK(verifyModule().empty());
}

TEST_CASE_METHOD(ThreeArguments, "Reusing a mapping does not drop every argument", "[cloning]") {
  Function first = cloneIntoModule();
  Function second = cloneIntoModule();
  REQUIRE(second.getType() == original.getType());
  CHECK(getPrinted(first) == first.getBody().getArguments());
  CHECK(getPrinted(second) == second.getBody().getArguments());

  // What the caller maps is still dropped, even though a clone has mapped it before.
  CHECK(cloneWithoutSecond().getNumArguments() == 2);
  CHECK(verifyModule().empty());
}

} // namespace toy
