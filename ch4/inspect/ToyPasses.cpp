// What the inspector knows of chapter 4's passes.
#include "ch2/dialect/Ops.h"
#include "ch4/inspect/Inspector.h"
#include "ch4/inspect/Snapshots.h"
#include "ch4/specialize/Specializer.h"

namespace toy {

/// All that specialisation can change, but for names and constants.
static std::vector<const void *> summarize(Module &module) {
  std::vector<const void *> parts;
  for (Function function : module.getFunctions()) {
    parts.push_back(function.getType().getStorage());
    function.walk([&](Operation &op) {
      if (op.is(ops::Constant))
        return;
      parts.push_back(&op.getDefinition());
      for (Value result : op.getResults())
        parts.push_back(result.getType().getStorage());
    });
  }
  llvm::sort(parts);
  return parts;
}

/// IR that was written by hand may state every shape, and state one wrongly. So this tries it.
static bool needsSpecializing(Module &module, const ShapeModels &models,
                              const SourceManager &sources) {
  std::unique_ptr<Module> copy = copyModule(module);
  Diagnostics errors(sources);
  Silence silence(module.getContext());
  specialize(*copy, errors, models);
  return failed(errors.getResult()) || summarize(*copy) != summarize(module);
}

static bool hasEarlyReturns(Module &module) {
  return containsOp(module, [](Operation &op) { return op.is(ops::Return) && op.getParentOp(); });
}

void describeToyPasses(Inspector &inspector, const ShapeModels &models) {
  PassCatalog &catalog = inspector.catalog;
  catalog["specialize"] = {
      "Clones functions for their arguments' shapes and constants, and finds shape errors",
      PassInfo::InOrder, [&models, &sources = inspector.getSources()](Module &module) {
        return needsSpecializing(module, models, sources);
      }};
  catalog["remove-early-returns"] = {"Leaves each function one `return`, at its end",
                                     PassInfo::InOrder, hasEarlyReturns};
  catalog["inline"] = {"Replaces calls by copies of the callee, within a budget",
                       PassInfo::OnGenericIR};
  catalog["canonicalize"] = {"Applies rewrite patterns until none fits", PassInfo::OnGenericIR};
  catalog["cse"] = {"Reuses the result of an equal, earlier operation", PassInfo::Anywhere};
  inspector.remarkerFactories.emplace_back(createCallRemarker);
}

} // namespace toy
