// Watches the passes at work, and tells the page of --explore what each pass and each rewrite did.
#pragma once

#include "ch2/ir/Function.h"
#include "ch4/passes/PassManager.h"
#include "ch4/tools/Attachment.h"
#include "ch4/tools/IncrementalPrinter.h"

#include "llvm/ADT/StringSet.h"

namespace toy {

/// Notes which places in the source have come to share one outlined function.
class TwinRecorder : public Observer {
public:
  explicit TwinRecorder(explore::Page &page) : page(page) {}

  void notifyShared(Function dropped, Function kept) override;

protected:
  explore::Page &page;
};

/// Records all the rest too, while it lives.
class Recorder : public TwinRecorder {
public:
  Recorder(Module &module, explore::Page &page);

  LogicalResult watchPass(const Pass &pass, Module &, Run run) override;
  void notifyReplaced(Operation &op, ArrayRef<Value> replacements) override;
  void notifyErasing(Operation &op) override;
  void notifyApplied(StringRef rule, Location loc, Function function) override;

private:
  void addMerge(Location from, Location to);
  void addClones();
  void addGradients();
  bool hasPrintedTooMuch() const;

  Module &module;
  explore::ListingStream listing{page};
  IncrementalPrinter printer{listing};
  explore::Listing beforePass;
  uint64_t bytesBeforePass = 0;
  std::vector<explore::Rewrite> rewrites;
  DenseSet<const char *> placesOfFunctions;
  llvm::StringSet<> functionsSeen;
  DenseSet<std::pair<const char *, const char *>> mergesSeen;

  Attachment attachedPrinter{module.getContext(), printer};
  Attachment attachedSelf{module.getContext(), *this};
};

/// Visits the operations of a function that the `grad` pass has just built, outer ones first.
void walkGradient(Function function, function_ref<void(Operation &, bool isBackward)> visit);

} // namespace toy
