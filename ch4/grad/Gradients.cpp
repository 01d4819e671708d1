// Checks `grad(f)(x)`, and turns it into a toy.grad.
#include "ch2/frontend/IRGen.h"
#include "ch3/StructOps.h"
#include "ch3/Structs.h"
#include "ch4/grad/Grad.h"

namespace toy {

static bool givesValueToo(const ast::CallExpr &call) { return call.transform == "value_and_grad"; }

/// A bare `{...}` takes its field names from the parameter.
Kind Gradients::getKind(Frontend &frontend, const ast::CallExpr &call) {
  ArrayRef<ast::VarDecl> parameters = frontend.bindings.callees.lookup(&call)->parameters;
  if (call.children.empty() || parameters.empty())
    return {};
  StructSeam &structs = *frontend.language.structs;
  Kind argument = frontend.getKind(*call.children.front());
  Kind parameter = frontend.getKind(parameters.front());
  Kind gradient = argument.type == parameter.type
                      ? structs.mergeNames(frontend, argument, parameter)
                      : parameter;
  return givesValueToo(call) ? structs.getBareKind(frontend, {frontend.getTensorKind(), gradient})
                             : gradient;
}

void Gradients::check(Frontend &frontend, const ast::CallExpr &call) {
  const ast::FunctionDecl &callee = *frontend.bindings.callees.lookup(&call);
  auto refuse = [&](const Twine &message) {
    frontend.diagnostics.error(call.loc, message)
        .note(callee.nameLoc, "'" + call.callee + "' is declared here");
  };
  if (callee.parameters.empty())
    refuse("a gradient is by the first argument, and '" + call.callee + "' takes none");
  else if (Kind first = frontend.getKind(callee.parameters.front()); isOwned(first))
    refuse(describe(first) + " is owned, so there is no gradient by it; only the later arguments "
                             "may be owned");
  else if (Kind result = frontend.getResultKind(callee); result.isKnown() && !result.isTensor())
    refuse("a gradient needs a scalar result, but '" + call.callee + "' returns " +
           describe(result));
}

Value Gradients::emit(IRGen &gen, const ast::CallExpr &call, ArrayRef<Value> arguments) {
  Function callee = gen.getFunction(*gen.frontend.bindings.callees.lookup(&call));
  FunctionType type = callee.getType();
  Type pair =
      StructType::get(gen.frontend.context, {type.getResults().front(), type.getInputs().front()});
  Value both = gen.builder.createValue(
      ops::Grad, arguments, pair, {{attr::Callee, gen.builder.getStringAttr(callee.getName())}});
  return givesValueToo(call) ? both : createStructAccess(gen.builder, both, 1);
}

} // namespace toy
