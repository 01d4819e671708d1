// What the inspector knows of chapter 7's passes.
#include "ch7/inspect/Inspect.h"
#include "ch7/targets/KernelOps.h"
#include "ch7/targets/Passes.h"
#include "ch7/targets/Sides.h"

namespace toy {

static bool hasDeviceCode(Module &module) {
  return llvm::any_of(module.getFunctions(), [](Function function) {
    return getSide(getTarget(function)) == Side::Device;
  });
}

static bool hasLaunchLoops(Module &module) {
  return containsOp(module, [](Operation &op) {
    return op.is(ops::Launch) || op.is(ops::Grid) || op.getAttrs().get(LaunchAttr);
  });
}

static bool hasLaunches(Module &module) {
  return containsOp(module, [](Operation &op) { return op.is(ops::Launch); });
}

void describeTargetPasses(Inspector &inspector, const int64_t &offloadThreshold) {
  PassCatalog &catalog = inspector.catalog;
  catalog["split-sides"] = {
      "Gives the device its own clone of each `host device` function that it reaches",
      PassInfo::SettlesMeaning, hasDeviceCode};
  catalog["check-device-code"] = {"Checks the limits on device code", PassInfo::InOrder,
                                  hasDeviceCode};
  catalog["inline-kernels"] = {"Inlines all device code into its launch", PassInfo::Converts,
                               hasLaunches};
  catalog["parallelize-launches"] = {"Shares the threads of a launch among the cores",
                                     PassInfo::Converts, hasLaunchLoops};
  catalog["offload"] = {"Turns launches and large nests into GPU kernels", PassInfo::Converts};
  catalog["compile-kernels"] = {"Takes the kernels out of the module and loads them on the device",
                                PassInfo::Converts};
  inspector.remarkerFactories.emplace_back([&offloadThreshold](Remarks &remarks) {
    return createOffloadRemarker(remarks, offloadThreshold);
  });
}

} // namespace toy
