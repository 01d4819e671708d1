// The two sides that code runs on, and what each may do. The rules are CUDA's.
#pragma once

#include "ch1/AST.h"
#include "ch2/frontend/Seams.h"
#include "ch2/ir/Function.h"

namespace toy {

using ast::Target;

enum class Side : uint8_t { Host, Device };

/// A function's `target` attribute. Without one it is a host function.
constexpr StringLiteral TargetAttr = "target";
/// On the host one of two overloads: the name of the device one.
constexpr StringLiteral DeviceOverloadAttr = "device_overload";

Target getTarget(const ast::FunctionDecl &function);
Target getTarget(Function function);

/// Nothing for `host device`, which runs on the side of whoever calls it.
std::optional<Side> getSide(Target target);

/// The name that the user wrote, less what overloading and specialisation have added.
StringRef getSourceName(Function function);

// Each of these says what is wrong, or gives an empty string. An unknown side may do what either
// may.
std::string checkCall(std::optional<Side> side, StringRef name, Target callee);
std::string checkLaunch(std::optional<Side> side, StringRef name, Target callee);
std::string checkBuiltin(std::optional<Side> side, const OpDefinition &op);

/// Fills the front end's target seam.
class Targets final : public TargetSeam {
public:
  bool canOverload(const ast::FunctionDecl &first, const ast::FunctionDecl &second) override;
  const ast::FunctionDecl *chooseOverload(Frontend &frontend, const ast::FunctionDecl *caller,
                                          const ast::CallExpr &call,
                                          ArrayRef<const ast::FunctionDecl *> named) override;
  void checkFunctions(Frontend &frontend) override;
  void checkBody(Frontend &frontend, const ast::Stmt &body,
                 const ast::FunctionDecl *function) override;
  void markTargets(IRGen &gen) override;
  Value emitLaunch(IRGen &gen, const ast::CallExpr &launch) override;
};

} // namespace toy
