// The promises of functions as handles, and of the module that holds them.
#include "test/unit/Catch.h"
#include "test/unit/Compiler.h"

namespace toy {

static Function declare(Context &context, StringRef name) {
  return Function::create(context, {}, name, FunctionType::get(context, {}, {}));
}

TEST_CASE_METHOD(Compiler, "A function is a handle, passed by value", "[functions]") {
  STATIC_REQUIRE(sizeof(Function) == sizeof(void *));
  STATIC_REQUIRE(std::is_trivially_copyable_v<Function>);
  generate("def f() {}");
  Function first = getFunction("f");
  Function second = first;
  second.setName("g");
  CHECK(first.getName().str() == "g");
  CHECK(module.lookup("g") == first);
  CHECK_FALSE(module.lookup("f"));
}

TEST_CASE_METHOD(Compiler, "Adding, removing and moving keep the parent right", "[functions]") {
  generate("def first() {}");
  Function function = declare(context, "f");
  CHECK(function.getParent() == nullptr);

  module.push_back(function);
  CHECK(function.getParent() == &module);
  CHECK(listFunctions() == "first; f");
  // The list is intrusive: the storage itself is the link.
  CHECK(&*std::next(getFunction("first").getStorage()->getIterator()) == function.getStorage());

  Module other(context);
  other.push_back(function);
  CHECK(function.getParent() == &other);
  CHECK(other.lookup("f") == function);
  CHECK_FALSE(module.lookup("f"));
  CHECK(listFunctions() == "first");

  other.remove(function);
  CHECK(function.getParent() == nullptr);
  CHECK_FALSE(other.lookup("f"));
  CHECK(other.getFunctions().empty());
  function.erase();
}

TEST_CASE_METHOD(Compiler, "A name that is taken gains a suffix", "[functions]") {
  generate("def f() {}");
  Function first = getFunction("f");
  Function second = declare(context, "f");
  module.push_back(second);
  CHECK(module.lookup("f") == first);
  CHECK(module.lookup("f.1") == second);
}

TEST_CASE_METHOD(Compiler, "erase works with a parent or without", "[functions]") {
  generate("def before(x) {} def f(x) { print(x); } def after() {}");
  // A use of a value from outside shows when the body has really been destroyed.
  Function function = getFunction("f");
  Value outside = getFunction("before").getArgument(0);
  function.getArgument(0).replaceAllUsesWith(outside);

  SECTION("with") { REQUIRE(function.getParent() == &module); }
  SECTION("without") { module.remove(function); }
  REQUIRE(outside.hasUses());
  function.erase();
  CHECK_FALSE(outside.hasUses());
  CHECK_FALSE(module.lookup("f"));
  CHECK(listFunctions() == "before; after");
}

} // namespace toy
