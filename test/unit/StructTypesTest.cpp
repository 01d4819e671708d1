// The promises of the two struct types, and that compiled programs use both.
#include "ch3/StructTypes.h"

#include "test/unit/Catch.h"
#include "test/unit/Compiler.h"
#include "test/unit/Uniquers.h"

namespace toy {

static StructBody getGuardBody(Context &context) {
  return {{"id"}, {TensorType::getUnranked(context)}, "~Guard"};
}

TEST_CASE("A named struct is got first and given its body later", "[structs]") {
  Context context;
  auto guard = NamedStructType::get(context, "Guard");
  CHECK(guard.getBody() == nullptr);
  REQUIRE(succeeded(guard.setBody(context, getGuardBody(context))));
  CHECK(*guard.getBody() == getGuardBody(context));

  // The body is no part of the key.
  CHECK(NamedStructType::get(context, "Guard") == guard);
  auto twin = NamedStructType::get(context, "Twin");
  REQUIRE(succeeded(twin.setBody(context, getGuardBody(context))));
  CHECK(twin != guard);
}

TEST_CASE("The same body again succeeds, and another fails", "[structs]") {
  Context context;
  auto guard = NamedStructType::get(context, "Guard");
  StructBody body = getGuardBody(context);
  REQUIRE(succeeded(guard.setBody(context, body)));
  CHECK(succeeded(guard.setBody(context, body)));

  SECTION("another field name") { body.fieldNames[0] = "other"; }
  SECTION("another field type") { body.fieldTypes[0] = TensorType::get(context, {2}); }
  SECTION("a second destructor") { body.destructor = "other"; }
  CHECK(failed(guard.setBody(context, body)));
  CHECK(*guard.getBody() == getGuardBody(context));
}

TEST_CASE("A literal struct keeps a copy of its element types", "[structs]") {
  Context context;
  Type scalar = TensorType::get(context, {});
  Type row = TensorType::get(context, {2});
  std::vector<Type> fields = {scalar, row};
  auto literal = StructType::get(context, fields);
  std::swap(fields[0], fields[1]);
  CHECK(literal.getFieldTypes()[0] == scalar);
  CHECK(StructType::get(context, fields) != literal);
  CHECK(StructType::get(context, {scalar, row}) == literal);
}

TEST_CASE_METHOD(Compiler, "A plain struct compiles to a literal type, which is trivial",
                 "[structs]") {
  generate(R"(
    struct Point { var x; var y; }
    struct Size { var width; var height; }
    def f(Point p, Size s) { print(p.x, s.width); }
  )");
  ArrayRef<Type> inputs = getFunction("f").getType().getInputs();
  Type tensor = TensorType::getUnranked(context);
  CHECK(inputs[0] == StructType::get(context, {tensor, tensor}));
  CHECK(inputs[1] == inputs[0]);
  CHECK(countPendingDestructors(context.getUniquer()) == 0);
}

TEST_CASE_METHOD(Compiler, "An owned struct compiles to a named type, whose storage is destroyed",
                 "[structs]") {
  generate(R"(
    struct Guard { var id; def ~Guard() { print(self.id); } }
    def f(Guard g) { print(g.id); }
  )");
  auto guard = getFunction("f").getType().getInputs()[0].dyn_cast<NamedStructType>();
  REQUIRE(guard);
  CHECK(guard.getName().str() == "Guard");
  CHECK(*guard.getBody() == getGuardBody(context));
  CHECK(getFunction(guard.getBody()->destructor).getType().getInputs()[0] == guard);

  for (Function function : module.getFunctions())
    function.erase();
  context.getUniquer().destroyStorage();
  CHECK(context.getUniquer().registerClass<NamedStructTypeStorage>().destructorsRun == 1);
}

} // namespace toy
