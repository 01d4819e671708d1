// Who may call whom.
#include "ch7/targets/Sides.h"

#include "ch2/dialect/Ops.h"
#include "ch2/frontend/Imports.h"
#include "ch4/grad/Grad.h"

namespace toy {

Target getTarget(const ast::FunctionDecl &function) {
  if (isLibrary(function.origin))
    return Target::HostDevice;
  return function.target == Target::Unstated ? Target::Host : function.target;
}

Target getTarget(Function function) {
  if (auto name = function.getAttrs().get(TargetAttr).dyn_cast<StringAttr>())
    for (Target target : {Target::Device, Target::HostDevice, Target::Kernel})
      if (name.getValue() == ast::getSpelling(target))
        return target;
  return Target::Host;
}

std::optional<Side> getSide(Target target) {
  if (target == Target::HostDevice)
    return std::nullopt;
  return target == Target::Host ? Side::Host : Side::Device;
}

StringRef getSourceName(Function function) {
  return function.getName().take_until([](char c) { return c == '.' || c == '('; });
}

std::string checkCall(std::optional<Side> side, StringRef name, Target callee) {
  if (callee == Target::Kernel)
    return ("kernel '" + name + "' cannot be called plainly; launch it as " + name + "[...](...)")
        .str();
  if (!side || getSide(callee).value_or(*side) == side)
    return "";
  StringRef code = side == Side::Host ? "host code" : "device code";
  if (name.consume_front("~"))
    return (code + " cannot destroy '" + name + "', whose destructor is a " +
            ast::getSpelling(callee) + " function")
        .str();
  return (code + " cannot call " + ast::getSpelling(callee) + " function '" + name + "'").str();
}

std::string checkLaunch(std::optional<Side> side, StringRef name, Target callee) {
  if (callee != Target::Kernel)
    return ("'" + name + "' is not a kernel, so it cannot be launched").str();
  return side == Side::Device ? ("device code cannot launch kernel '" + name + "'").str() : "";
}

std::string checkBuiltin(std::optional<Side> side, const OpDefinition &op) {
  if (side == Side::Device && &op == &ops::Grad)
    return "device code cannot take a gradient";
  if (side != Side::Device || !(op.traits & TakesPath))
    return "";
  return ("device code cannot call '" + op.builtin + "'").str();
}

} // namespace toy
