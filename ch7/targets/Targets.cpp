// Overloading by target, and the rules that hold in a function whether or not anything reaches it.
#include "ch2/frontend/IRGen.h"
#include "ch2/frontend/Imports.h"
#include "ch4/grad/Grad.h"
#include "ch7/targets/KernelOps.h"
#include "ch7/targets/Sides.h"

namespace toy {

using ast::FunctionDecl;

/// A call has a side to choose by, so a name may have one function for each.
bool Targets::canOverload(const FunctionDecl &first, const FunctionDecl &second) {
  std::pair targets = std::minmax({getTarget(first), getTarget(second)});
  return targets == std::pair(Target::Host, Target::Device);
}

/// A `host device` caller gets the host overload for now. Its device copy is redirected later.
const FunctionDecl *Targets::chooseOverload(Frontend &frontend, const FunctionDecl *caller,
                                            const ast::CallExpr &call,
                                            ArrayRef<const FunctionDecl *> named) {
  std::optional<Side> side = caller ? getSide(getTarget(*caller)) : Side::Host;
  const FunctionDecl *callee = named.front();
  if (getSide(getTarget(*named.back())) == side.value_or(Side::Host))
    callee = named.back();

  std::string problem =
      (call.isLaunch() ? checkLaunch : checkCall)(side, call.callee, getTarget(*callee));
  if (problem.empty() && call.gridRank > 3)
    problem = "the grid of a launch has 1 to 3 axes, not " + std::to_string(call.gridRank);
  if (problem.empty())
    return callee;
  frontend.diagnostics.error(call.loc, problem)
      .note(callee->nameLoc, "'" + call.callee + "' is declared here");
  return nullptr;
}

/// Visits each pair of functions that overload one another, in source order.
static void forEachOverload(const ast::File &file, TargetSeam &seam,
                            function_ref<void(const FunctionDecl &, const FunctionDecl &)> visit) {
  llvm::StringMap<const FunctionDecl *> unpaired;
  for (const auto &function : file.functions) {
    if (isLibrary(function->origin))
      continue;
    const FunctionDecl *&first = unpaired.try_emplace(function->name, function.get()).first->second;
    if (first && seam.canOverload(*first, *function))
      visit(*std::exchange(first, nullptr), *function);
  }
}

static void checkOverloadsAgree(Frontend &frontend, const FunctionDecl &first,
                                const FunctionDecl &second) {
  auto agree = [&](Kind a, Kind b) {
    if (a.type == b.type)
      std::ignore = frontend.requireSameFieldOrder(second.nameLoc, a, b);
    return !a.isKnown() || !b.isKnown() || a.type == b.type;
  };
  auto parametersAgree = [&](const ast::VarDecl &a, const ast::VarDecl &b) {
    return agree(frontend.getKind(a), frontend.getKind(b));
  };
  StringRef difference;
  if (!llvm::equal(first.parameters, second.parameters, parametersAgree))
    difference = "the count and kinds of their parameters";
  else if (!agree(frontend.getResultKind(first), frontend.getResultKind(second)))
    difference = "the kind of their result";
  if (!difference.empty())
    frontend.diagnostics
        .error(second.nameLoc, "the overloads of '" + second.name + "' must agree in " + difference)
        .note(first.nameLoc, "previous declaration is here");
}

static void checkSignature(Frontend &frontend, const FunctionDecl &function) {
  Target target = getTarget(function);
  Diagnostics &diagnostics = frontend.diagnostics;
  if (function.isDestructor && target == Target::Kernel)
    diagnostics.error(function.loc, "a destructor cannot be a kernel");
  else if (!function.isDestructor && function.name == "main" && target != Target::Host)
    diagnostics.error(function.loc, "'main' must be a host function");
  else if (target == Target::Kernel && frontend.getResultKind(function).isStruct())
    diagnostics.error(function.nameLoc, "kernel '" + function.name +
                                            "' must return a tensor or nothing, not a struct");
}

static void checkBuiltinCall(Frontend &frontend, const ast::Expr &expr, Target target) {
  const auto *call = dyn_cast<ast::CallExpr>(&expr);
  const OpDefinition *builtin =
      call && call->isGradient() ? &ops::Grad : frontend.bindings.builtins.lookup(call);
  if (!builtin)
    return;
  if (builtin == &ops::Thread && target != Target::Kernel)
    frontend.diagnostics.error(expr.loc, "'thread' can be called only in a kernel's own body");
  else if (std::string problem = checkBuiltin(getSide(target), *builtin); !problem.empty())
    frontend.diagnostics.error(expr.loc, problem);
}

void Targets::checkFunctions(Frontend &frontend) {
  forEachOverload(frontend.file, *this, [&](const FunctionDecl &first, const FunctionDecl &second) {
    checkOverloadsAgree(frontend, first, second);
  });
  for (const FunctionDecl *function : ast::getAllFunctions(frontend.file)) {
    checkSignature(frontend, *function);
    checkBody(frontend, *function->body, function);
  }
}

void Targets::checkBody(Frontend &frontend, const ast::Stmt &body, const FunctionDecl *function) {
  Target target = function ? getTarget(*function) : Target::Host;
  ast::walkExpressions(body,
                       [&](const ast::Expr &expr) { checkBuiltinCall(frontend, expr, target); });
}

void Targets::markTargets(IRGen &gen) {
  for (const FunctionDecl *function : ast::getAllFunctions(gen.frontend.file))
    if (Target target = getTarget(*function); target != Target::Host)
      gen.getFunction(*function).getAttrs().set(
          TargetAttr, gen.builder.getStringAttr(ast::getSpelling(target)));

  forEachOverload(
      gen.frontend.file, *this, [&](const FunctionDecl &first, const FunctionDecl &second) {
        bool isHostFirst = getTarget(first) == Target::Host;
        Function host = gen.getFunction(isHostFirst ? first : second);
        Function device = gen.getFunction(isHostFirst ? second : first);
        device.setName((first.name + ".device").str());
        host.setName(first.name);
        host.getAttrs().set(DeviceOverloadAttr, gen.builder.getStringAttr(device.getName()));
      });
}

Value Targets::emitLaunch(IRGen &gen, const ast::CallExpr &launch) {
  Values operands;
  for (const ast::ExprPtr &child : launch.children)
    operands.push_back(gen.emit(*child));
  // The grid is written first, but the arguments of anything CallLike come first.
  std::ranges::rotate(operands, operands.begin() + launch.gridRank);

  Function kernel = gen.getFunction(*gen.frontend.bindings.callees.lookup(&launch));
  gen.builder.setLoc(launch.loc);
  Operation &op =
      gen.builder.create(ops::Launch, operands, kernel.getType().getResults(),
                         {{attr::Callee, gen.builder.getStringAttr(kernel.getName())},
                          {attr::GridRank, gen.builder.getIntegerAttr(int64_t(launch.gridRank))}});
  return op.getNumResults() > 0 ? op.getResult() : Value();
}

} // namespace toy
