// The matrix product on machines other than this one, run by the loop interpreter.
#include "ch5/dialect/LoopOps.h"
#include "common/runtime/Print.h"
#include "test/unit/Catch.h"
#include "test/unit/Compiler.h"

namespace toy {
namespace {

struct CrossCompiler : Compiler {
  using Compiler::interpret;
  using Compiler::machine;
};

} // namespace

TEST_CASE("The matrix tile follows the machine's vectors and registers") {
  auto [name, lanes, registers, tileVectors] = GENERATE(table<std::string, int, int, size_t>(
      {{"SSE2", 2, 16, 12}, {"NEON", 2, 32, 24}, {"AVX2", 4, 16, 12}, {"AVX-512", 8, 32, 24}}));
  INFO(name);
  CrossCompiler compiler;
  compiler.machine = {.vectorBytes = int64_t(8) * lanes, .vectorRegisters = registers};
  compiler.generate(R"(def main() {
    var a = floor(random(1, 19, 67) * 9);
    var b = floor(random(2, 67, 29) * 9);
    print(max(abs(a @ b - sum(reshape(a, 19, 67, 1) * b, 1))));
  })");
  compiler.runThrough("schedule");
  // The ragged edges have tiles of their own, which come later.
  std::vector<Operation *> tile = findOps(compiler.getFunction("main"), math::FMA);
  std::erase_if(
      tile, [block = tile.at(0)->getBlock()](Operation *fma) { return fma->getBlock() != block; });
  REQUIRE(tile.size() == tileVectors);
  CHECK(tile.front()->getResult().getType().cast<VectorType>().getLanes() == lanes);

  compiler.runThrough("outline");
  std::string output;
  runtime::ScopedOutput capture([&](std::string_view text) { output += text; });
  CHECK(succeeded(compiler.interpret(compiler.module)));
  CHECK(output == "0.000000 \n");
}

} // namespace toy
