// Watches the passes at work, and tells the page of --explore what each pass and each rewrite did.
#pragma once

#include "ch4/explore/IncrementalPrinter.h"
#include "ch4/inspect/PassCatalog.h"

#include "llvm/ADT/StringSet.h"

namespace toy {

/// Notes which places in the source have come to share one outlined function, while it lives.
class TwinRecorder : public Listener {
public:
  TwinRecorder(Context &context, explore::Page &page) : context(context), page(page) {
    context.addListener(this);
  }
  ~TwinRecorder() override { context.removeListener(this); }

  void notifyShared(Function dropped, Function kept) override;

protected:
  Context &context;
  explore::Page &page;
};

/// Records all the rest too.
// NOLINTNEXTLINE(misc-multiple-inheritance): a PassInstrumentation has no state.
class Recorder : public TwinRecorder, public PassInstrumentation {
public:
  Recorder(Module &module, PassManager &passManager, const PassCatalog &catalog,
           explore::Page &page);
  ~Recorder() override;

  void runBeforePass(const Pass &pass, Module &) override;
  void runAfterPass(const Pass &pass, Module &) override;

  void notifyReplaced(Operation &op, ArrayRef<Value> replacements) override;
  void notifyErasing(Operation &op) override;
  void notifyApplied(StringRef rule, Location loc, Function function) override;

private:
  void addMerge(Location from, Location to);
  void addClones();

  Module &module;
  PassManager &passManager;
  const PassCatalog &catalog;
  explore::ListingStream listing{page};
  IncrementalPrinter printer{listing};

  explore::Listing beforePass;
  explore::Listing beforeRewrite;
  std::vector<explore::Rewrite> rewrites;

  DenseSet<const char *> placesOfFunctions;
  llvm::StringSet<> functionsSeen;
  DenseSet<std::pair<const char *, const char *>> mergesSeen;
};

} // namespace toy
