// Remarks on calls: which clone each was given, and whether it was inlined.
#include "ch2/dialect/Ops.h"
#include "ch4/inspect/Inspector.h"
#include "ch4/specialize/Specializer.h"

namespace toy {
namespace {

class CallRemarker : public Remarker {
public:
  using Remarker::Remarker;

  void runAfterPass(const Pass &pass, Module &module) override {
    if (pass.name == "specialize")
      for (Function function : module.getFunctions())
        function.walk([&](Operation &op) {
          if (op.hasTrait(CallLike))
            remarkOnClone(op, module.getCallee(op));
        });
  }

  void notifyChosen(StringRef rule, Operation &op, const Twine &, Operation *) override {
    if (rule == "inline")
      remarks.add(op.getLoc(), Topic::Inline, "inlined " + quoteCallee(op));
  }

  void notifyDeclined(StringRef rule, Operation &op, const Twine &reason, Operation *) override {
    if (rule == "inline" && op.is(ops::GenericCall))
      remarks.add(op.getLoc(), Topic::Inline, quoteCallee(op) + " is not inlined: " + reason);
  }

private:
  static std::string quoteCallee(Operation &call) {
    return "'" + getGenericName(call.getString("callee")).str() + "'";
  }

  /// A clone's name lists the shapes that it takes and the constants that it has dropped.
  void remarkOnClone(Operation &call, Function callee) {
    if (!callee.getName().contains('(') || callee.getName().ends_with("()"))
      return;
    Values operands = call.getOperands();
    bool keepsConstant =
        llvm::any_of(ArrayRef(operands).take_front(callee.getNumArguments()),
                     [](Value operand) { return getScalarConstant(operand).has_value(); });
    remarks.add(call.getLoc(), Topic::Specialize,
                "specialised as " + callee.getName() +
                    (keepsConstant ? ", but not for a constant that no shape depends on" : ""));
  }
};

} // namespace

std::unique_ptr<Remarker> createCallRemarker(Remarks &remarks) {
  return std::make_unique<CallRemarker>(remarks);
}

} // namespace toy
