// The inliner with no budget, and then the first step of `grad`.
#include "docs/exercises/support/FlatMain.h"

#include "ch4/grad/Flatten.h"
#include "ch4/passes/Passes.h"

namespace toy {

Function flattenMain(Module &module) {
  inlineCalls(module, [](Function callee, const CallGraph &graph) {
    return graph.isRecursive(callee) ? "the function is recursive" : nullptr;
  });
  Function main = module.lookup("main");
  if (!main || CallGraph(module).isRecursive(main))
    fail("this exercise needs a 'main' that nothing calls");
  Function flat = Flattener(module).flatten(main);
  main.erase();
  flat.setName("main");
  flat.setPrivate(false);
  eraseUnreachableFunctions(module);
  return flat;
}

} // namespace toy
