// Another test compiles this file with HIDE_DEFINITION, and expects the uniquer's static_assert.
#include "ch2/ir/StorageUniquer.h"
#include "test/unit/Catch.h"

namespace toy {
namespace {

#ifdef HIDE_DEFINITION
struct Text;
#else
struct Text : BaseStorage {
  static constexpr StringLiteral Name = "Text";
  std::string text;
};
#endif

} // namespace

TEST_CASE("Registering a class finds its destructor in its whole definition", "[uniquer]") {
  StorageUniquer uniquer;
  CHECK(uniquer.registerClass<Text>().destroy != nullptr);
}

} // namespace toy
