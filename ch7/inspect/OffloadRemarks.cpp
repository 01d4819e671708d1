// Remarks on what runs on the GPU, and what stays on the host.
#include "ch5/dialect/NestOps.h"
#include "ch7/inspect/Inspect.h"

namespace toy {
namespace {

class OffloadRemarker : public Remarker {
public:
  OffloadRemarker(Remarks &remarks, int64_t threshold) : Remarker(remarks), threshold(threshold) {}

  void notifyChosen(StringRef rule, Operation &op, const Twine &, Operation *) override {
    // A large reduction has a second kernel, with sizes that the user has never seen.
    if (rule == "offload")
      remarks.add(op.getLoc(), Topic::Offload, "offloaded to the GPU");
  }

  void notifyDeclined(StringRef rule, Operation &op, const Twine &reason, Operation *) override {
    if (rule != "offload")
      return;
    remarks.add(op.getLoc(), Topic::Offload, "not offloaded: " + reason);
    misfits.insert(&op);
  }

  void runAfterPass(const Pass &pass, Module &module) override {
    if (pass.name != "offload")
      return;
    for (Function function : module.getFunctions())
      function.walk([&](Operation &op) {
        if (nest::isNest(op) && !misfits.contains(&op))
          remarks.add(op.getLoc(), Topic::Offload,
                      "not offloaded: its size is within --offload-above=" + Twine(threshold),
                      nest::getSizes(op));
      });
  }

private:
  int64_t threshold;
  DenseSet<Operation *> misfits;
};

} // namespace

std::unique_ptr<Remarker> createOffloadRemarker(Remarks &remarks, int64_t threshold) {
  return std::make_unique<OffloadRemarker>(remarks, threshold);
}

} // namespace toy
