// Matches subscripts to operands, and makes sure that no index escapes its check.
#include "ch2/dialect/Subscripts.h"

#include "ch2/dialect/Ops.h"
#include "ch2/ir/Verifier.h"

namespace toy {

using enum SubscriptKind;

SubscriptKind getSliceKind(bool hasLower, bool hasUpper) {
  if (hasLower)
    return hasUpper ? Between : From;
  return hasUpper ? Until : All;
}

static unsigned getFirstSubscriptOperand(Operation &op) { return op.is(ops::Update) ? 2 : 1; }

SmallVector<Subscript> getSubscripts(Operation &op) {
  SmallVector<Subscript> subscripts;
  unsigned next = getFirstSubscriptOperand(op);
  for (char letter : op.getString("subscripts")) {
    auto kind = SubscriptKind(letter);
    Subscript &subscript = subscripts.emplace_back(Subscript{kind});
    if (kind != All && kind != Until)
      subscript.lower = next++;
    if (kind == Window || kind == Until || kind == Between)
      subscript.upper = next++;
  }
  return subscripts;
}

static bool isChecked(Operation &op, const Subscript &subscript, int64_t axis) {
  if (!subscript.isDynamic() || !subscript.lower)
    return true;
  Operation *check = getDefiningOp(op.getOperand(*subscript.lower),
                                   subscript.upper ? ops::CheckWindow : ops::CheckIndex);
  return check && check->getOperand(0) == op.getOperand(0) && check->getInteger("axis") == axis &&
         (!subscript.upper || check->getOperand(2) == op.getOperand(*subscript.upper));
}

void verifySubscripts(Operation &op) {
  StringRef letters = requireAttr<StringAttr>(op, "subscripts").getValue();
  require(letters.find_first_not_of("iwafub") == StringRef::npos, "has an unknown subscript");
  SmallVector<Subscript> subscripts = getSubscripts(op);
  unsigned count = getFirstSubscriptOperand(op);
  for (const Subscript &subscript : subscripts)
    count += unsigned(subscript.lower.has_value()) + unsigned(subscript.upper.has_value());
  require(count == op.getNumOperands(), "has the wrong number of operands for its subscripts");

  for (auto [axis, subscript] : llvm::enumerate(subscripts))
    require(isChecked(op, subscript, int64_t(axis)),
            "needs a check of this tensor's axis " + Twine(axis) + " as its subscript");
}

} // namespace toy
