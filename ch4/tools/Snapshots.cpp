// Copies modules, and prints them for comparing.
#include "ch4/tools/Snapshots.h"

#include "ch2/text/Printer.h"
#include "ch4/cloning/Cloning.h"

namespace toy {

std::unique_ptr<Module> copyModule(Module &module) {
  auto copy = std::make_unique<Module>(module.getContext());
  copy->functionDialect = module.functionDialect;
  IRMapping mapping;
  for (Operation &global : module.getGlobals())
    copy->getGlobals().insert(copy->getGlobals().end(), clone(global, mapping));
  for (Function function : module.getFunctions())
    copy->push_back(clone(function));
  return copy;
}

std::vector<std::string> getTexts(Module &module) {
  std::vector<std::string> texts;
  for (Function function : module.getFunctions()) {
    std::string text;
    llvm::raw_string_ostream os(text);
    Printer(os).printFunction(function);
    texts.push_back(text);
  }
  return texts;
}

} // namespace toy
