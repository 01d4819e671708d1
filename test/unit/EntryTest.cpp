// An entry is any function of a program, compiled for the types of its arguments.
#include "ch5/dialect/LoopOps.h"
#include "test/unit/Catch.h"
#include "test/unit/Compiler.h"

#include "llvm/Object/ObjectFile.h"

namespace toy {

static Tensor makeVector(const std::vector<double> &elements) {
  auto owner = std::make_shared<std::vector<double>>(elements);
  return {.shape = {int64_t(elements.size())}, .buffer = {owner, owner->data()}};
}

static std::vector<double> getAll(const Tensor &tensor) {
  std::vector<double> elements;
  for (int64_t i : llvm::seq(countElements(tensor.shape)))
    elements.push_back(tensor.getElement(i));
  return elements;
}

TEST_CASE_METHOD(Compiler, "An entry can be called again and again, and only borrows its arguments",
                 "[entry]") {
  generate("def set(a, i) { a[i] = 9; return {a, sum(a)}; }");
  std::optional<Entry> compiled =
      compile(module, "set", {TensorType::get(context, {3}), TensorType::get(context, {})});
  if (!compiled)
    fail(takeError());
  const Entry &entry = *compiled;
  REQUIRE(entry.signature.results.size() == 2);
  CHECK(entry.signature.results[0].shape == Shape{3});
  CHECK(entry.signature.results[1].shape.empty());
  auto call = [&](const Tensor &a, double i) {
    return entry.call({a, {.scalar = i}}, diagnostics).value_or(std::vector<Tensor>());
  };

  Tensor a = makeVector({1, 2, 3});
  std::vector<Tensor> first = call(a, 0);
  CHECK(call(a, 3).empty());
  CHECK(takeError() == "index 3 is out of range for an axis of size 3");
  std::vector<Tensor> second = call(first.at(0), 2);
  CHECK(getAll(a) == std::vector<double>{1, 2, 3});
  CHECK(getAll(first.at(0)) == std::vector<double>{9, 2, 3});
  CHECK(getAll(second.at(0)) == std::vector<double>{9, 2, 9});
  CHECK(second.at(1).scalar == 20);
}

TEST_CASE_METHOD(Compiler, "One entry takes any size where its type has a '?'", "[entry]") {
  generate("def rest(a) { return f32(a[1:]); }");
  std::optional<Entry> entry = compile(module, "rest", {TensorType::get(context, {Dynamic})});
  if (!entry)
    fail(takeError());
  auto call = [&](const Tensor &a) {
    return entry->call(a, diagnostics).value_or(std::vector<Tensor>()).at(0);
  };
  CHECK(getAll(call(makeVector({1, 2, 0.1}))) == std::vector<double>{2, 0.1F});
  CHECK(call(makeVector({1})).shape == Shape{0});
  CHECK(call(makeVector({1})).type == ElementType::F32);
}

TEST_CASE_METHOD(Compiler, "A busy nest is optimised, however many ragged edges it has",
                 "[entry]") {
  machine = {.vectorBytes = 64, .vectorRegisters = 32};
  generate("def main() { var a = random(1, 300, 300); var x = a[0];"
           "  for i in range(1000) { x = a @ x; } print(x); }");
  runThrough(getPipeline().back().name);
  DenseSet<Function> hot = findHotFunctions(module);
  size_t products = 0;
  for (Function function : module.getFunctions())
    if (!findOps(function, math::FMA).empty()) {
      ++products;
      CHECK(countOperations(function.getBody()) > 500);
      CHECK(hot.contains(function));
    }
  CHECK(products == 1);
}

/// The JIT would keep one of each, which could then be too far from the other object.
TEST_CASE_METHOD(Compiler, "No two objects of a program define the same weak symbol", "[entry]") {
  generate("def down(a, n) { if n < 1 { return a[n]; } return down(a, n - 1) + 1; }"
           "def main() { print(down([1, 2], 9)); }");
  runThrough(getPipeline().back().name);
  NativeCompiler compiler(sources, times, {.optimizes = true});
  std::vector<std::string> weak;
  NativeCompiler::Program program = compiler.compile(module, getFunction("main"));
  for (const std::string &bytes : program.objects) {
    auto object = llvm::cantFail(llvm::object::ObjectFile::createObjectFile({bytes, "unit"}));
    for (const llvm::object::SymbolRef &symbol : object->symbols())
      if (llvm::cantFail(symbol.getFlags()) & llvm::object::SymbolRef::SF_Weak)
        weak.push_back(llvm::cantFail(symbol.getName()).str());
  }
  REQUIRE(weak.size() == 2);
  CHECK(weak[0] != weak[1]);
}

} // namespace toy
