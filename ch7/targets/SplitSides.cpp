// A `host device` function is wrong only on a side that something reaches it on. So this follows
// the calls from `main` and from each kernel. It works on IR, where destructors are calls too.
#include "ch2/dialect/Ops.h"
#include "ch4/cloning/Cloning.h"
#include "ch7/targets/KernelOps.h"
#include "ch7/targets/Passes.h"
#include "ch7/targets/Sides.h"

#include <array>

namespace toy {
namespace {

class SideSplitter {
public:
  SideSplitter(Module &module, Diagnostics &diagnostics)
      : module(module), diagnostics(diagnostics) {}

  void run();

private:
  Function resolve(Operation &call, std::optional<Side> side) const;
  bool check(Operation &op, std::optional<Side> side);
  void follow(Function function, Side side);
  void redirectCalls(Function function);
  void checkRecursion();

  Module &module;
  Diagnostics &diagnostics;
  std::array<DenseSet<Function>, 2> reached; // For each side.
  std::vector<Operation *> chain;            // The calls from the root to where `follow` is.
  DenseSet<const char *> reportedPlaces;
  DenseMap<Function, Function> deviceClones;
  DenseSet<Function> unreachedClones;
};

void SideSplitter::run() {
  std::vector<Function> functions = module.getFunctions();
  for (Function function : functions) {
    // Only IR that was written by hand can break this rule.
    if (!function.isPrivate() && getSide(getTarget(function)) == Side::Device)
      diagnostics.error(function.getLoc(), "device code must be private: only a launch starts it");
    function.walk([&](Operation &op) { check(op, getSide(getTarget(function))); });
  }
  for (Function function : functions)
    if (!function.isPrivate() || getTarget(function) == Target::Kernel)
      follow(function, getTarget(function) == Target::Kernel ? Side::Device : Side::Host);

  for (Function function : functions)
    if (getSide(getTarget(function)) == Side::Device)
      redirectCalls(function);
  checkRecursion();
}

/// The overload that a call means on this side.
Function SideSplitter::resolve(Operation &call, std::optional<Side> side) const {
  Function callee = module.getCallee(call);
  auto name = callee.getAttrs().get(DeviceOverloadAttr).dyn_cast<StringAttr>();
  Function overload = name && side == Side::Device ? module.lookup(name.getValue()) : Function();
  return overload && overload.getType() == callee.getType() ? overload : callee;
}

bool SideSplitter::check(Operation &op, std::optional<Side> side) {
  Function callee = op.hasTrait(CallLike) ? resolve(op, side) : Function();
  std::string problem = checkBuiltin(side, op.getDefinition());
  if (callee && problem.empty())
    problem = (op.is(ops::Launch) ? checkLaunch : checkCall)(side, getSourceName(callee),
                                                             getTarget(callee));
  if (problem.empty() || !reportedPlaces.insert(op.getLoc().getPointer()).second)
    return problem.empty();

  Diagnostic &error = diagnostics.error(op.getLoc(), problem);
  for (Operation *call : llvm::reverse(chain))
    error.note(call->getLoc(), "'" + getSourceName(module.getCallee(*call)) +
                                   "' is reached on the " +
                                   (side == Side::Host ? "host" : "device") + " from '" +
                                   getSourceName(call->getParentFunction()) + "' here");
  return false;
}

void SideSplitter::follow(Function function, Side side) {
  if (!reached[size_t(side)].insert(function).second)
    return;
  function.walk([&](Operation &op) {
    if (!check(op, side) || !op.hasTrait(CallLike) || op.is(ops::Launch))
      return;
    chain.push_back(&op);
    follow(resolve(op, side), side);
    chain.pop_back();
  });
}

/// Makes the calls in a device function go to device functions, cloning where it must.
void SideSplitter::redirectCalls(Function function) {
  Builder builder(module.getContext());
  function.walk([&](Operation &op) {
    if (!op.is(ops::GenericCall))
      return;
    Function callee = resolve(op, Side::Device);
    if (getTarget(callee) == Target::HostDevice && !deviceClones.contains(callee)) {
      Function copy = deviceClones[callee] = clone(callee);
      copy.setName((callee.getName() + ".device").str());
      copy.setPrivate(true);
      copy.getAttrs().set(TargetAttr, builder.getStringAttr(ast::getSpelling(Target::Device)));
      module.push_back(copy);
      if (!reached[size_t(Side::Device)].contains(callee))
        unreachedClones.insert(copy);
      redirectCalls(copy);
    }
    op.setAttr(attr::Callee,
               builder.getStringAttr(deviceClones.lookup_or(callee, callee).getName()));
  });
}

void SideSplitter::checkRecursion() {
  if (failed(diagnostics.getResult()))
    return;
  CallGraph graph(module);
  std::vector<Function> reported; // One from each cycle.
  for (Function function : module.getFunctions()) {
    auto isInItsCycle = [&](Function other) { return graph.areInOneCycle(function, other); };
    if (!graph.isRecursive(function) || getTarget(function) != Target::Device ||
        unreachedClones.contains(function) || llvm::any_of(reported, isInItsCycle))
      continue;
    reported.push_back(function);
    Operation *call = *llvm::find_if(graph.getCallsIn(function), [&](Operation *call) {
      return isInItsCycle(module.getCallee(*call));
    });
    diagnostics.error(call->getLoc(), "device code cannot recurse, but this recursive call to '" +
                                          getSourceName(module.getCallee(*call)) +
                                          "' leads back to '" + getSourceName(function) + "'");
  }
}

} // namespace

Pass createSplitSidesPass(Diagnostics &diagnostics) {
  return {"split-sides", Pass::Required,
          "Gives the device its own clone of each `host device` function that it reaches",
          [&](Module &module) { SideSplitter(module, diagnostics).run(); }, Pass::SettlesMeaning};
}

} // namespace toy
