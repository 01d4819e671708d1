// The access analysis, and the legality check that rests on it.
#include "ch5/passes/Accesses.h"
#include "ch5/recipes/Gatherer.h"
#include "test/unit/Catch.h"
#include "test/unit/Compiler.h"

namespace toy {
namespace {

class Scheduling : public Compiler {
public:
  /// Compiles the statements, which have a 40 x 40 `x`, and puts their nests side by side.
  Group getGroupOf(const std::string &statements) {
    generate("def main() { var x = load(\"x.npy\", 40, 40); " + statements + " }");
    runThrough("own-buffers");
    Function main = getFunction("main");
    LoopBuilder builder(main);
    std::vector<Nest> nests = getNests(main.getBody());
    Gatherer(builder, main.getBody()).bringTogether(nests);
    return {nests.begin(), nests.end()};
  }

  /// The fault of a schedule that computes all the nests inside one loop of the last.
  std::string getFault(const std::string &statements, Loop loop) {
    Group group = getGroupOf(statements);
    const char *fault =
        findFault(group.back(), {.outer = {loop}, .producers = unsigned(group.size() - 1)});
    return fault ? fault : "";
  }
};

constexpr Loop Rows{0, 8, Loop::Parallel};
constexpr Loop Columns{1, 8, Loop::Parallel};

TEST_CASE_METHOD(Scheduling,
                 "A group may be cut only where its nests keep out of each other's way") {
  const std::string stage = "var e = exp(x); ";
  const std::string centre = "print(x - reshape(sum(x, 1), 40, 1));";
  auto [statements, loop, fault] = GENERATE_COPY(table<std::string, Loop, std::string>({
      {centre, Rows, ""},
      {centre, Columns, "a nest has no axis that goes along with the root's"},
      {"print(x - sum(x));", Rows, "a reduction would be used before it is finished"},
      {stage + "print(e[1:] - e[:-1], x);", Rows, ""},
      {stage + "print(e[1:] - e[:-1], e);", Rows,
       "a result that is needed later would be left unfinished"},
      {stage + "print(e + transpose(e));", Rows,
       "a nest has no axis that goes along with the root's"},
      {"var s = sum(x, 1); print(s[1:] - s[:-1]);", Rows, "a reduction would be done twice"},
      {"var d = exp(x[2:] - x[:-2]); var m = max(d, 1); x[1:-1] = d * reshape(m, 38, 1); print(x);",
       Rows, "one box would touch what another writes"},
  }));
  INFO(statements);
  CHECK(getFault(statements, loop) == fault);
}

TEST_CASE_METHOD(Scheduling, "Inner loops have to cover a nest once, and keep a sum accurate") {
  Nest sum = getGroupOf("print(sum(x, 1));").back();
  auto getFault = [&](const Loops &inner) {
    const char *fault = findFault(sum, {.inner = inner});
    return std::string(fault ? fault : "");
  };
  CHECK(getFault({{0}, {1, 4}, {1, 1, Loop::Vector}}).empty());
  CHECK(getFault({{0}, {1, 4}}) == "the loops leave some points out");
  CHECK(getFault({{0}, {1}}) == "a long sum would lose accuracy");
  CHECK(getFault({{0}, {1, 1, Loop::Thread}}) == "two threads would write one total");
  CHECK(getFault({{1, 4}, {1, 1, Loop::Vector}, {0}}) ==
        "unrolled loops must come last, but for one vector loop");
}

TEST_CASE_METHOD(Scheduling, "The emitter refuses a schedule that is not legal") {
  Group group = getGroupOf("print(x - reshape(sum(x, 1), 40, 1));");
  Rewriter rewriter(context);
  setSchedule(group.back(), {.outer = {Columns}, .producers = 1}, rewriter);
  CHECK_THROWS(checkSchedule(group.back()));
}

// No Toy operation makes these indices yet, so the nests are built here.
TEST_CASE_METHOD(Scheduling, "The access analysis is cautious about what it cannot see through") {
  Nest old = getGroupOf("print(x + 1);").back();
  Value x = getReads(old.getBody()).front()->getOperand();
  LoopBuilder b(getFunction("main"));
  b.setInsertionPoint(*old);
  auto build = [&](LoopBuilder::ElementBuilder buildElement) {
    return b.buildNest(b.getIndices({20, 20}), b.getWholeWindow(x), buildElement);
  };
  auto readsOnce = [](Nest nest) {
    return readsEachElementOnce(nest, *getReads(nest.getBody()).front());
  };

  Nest own = build([&](ArrayRef<Value> i) { return b.load(x, i); });
  CHECK((readsOnce(own) && canOverwrite(own, x)));
  Nest apart = build([&](ArrayRef<Value> i) { return b.load(x, {b.add(i[1], 20), i[0]}); });
  CHECK((readsOnce(apart) && canOverwrite(apart, x)));
  Nest touching = build([&](ArrayRef<Value> i) { return b.load(x, {b.add(i[1], 19), i[0]}); });
  CHECK(!canOverwrite(touching, x));
  Nest diagonals =
      build([&](ArrayRef<Value> i) { return b.load(x, {b.index(0), b.add(i[0], i[1])}); });
  CHECK((!readsOnce(diagonals) && !canOverwrite(diagonals, x)));
  Nest clamped =
      build([&](ArrayRef<Value> i) { return b.load(x, {b.min(i[0], b.index(5)), i[1]}); });
  CHECK((!readsOnce(clamped) && !canOverwrite(clamped, x)));
  Nest hidden = build([&](ArrayRef<Value> i) {
    b.buildIf(b.compare(Predicate::EQ, i[0], i[1]), [&] { b.load(x, {i[1], b.index(0)}); });
    return b.number(0);
  });
  CHECK(!canOverwrite(hidden, x));
}

} // namespace
} // namespace toy
