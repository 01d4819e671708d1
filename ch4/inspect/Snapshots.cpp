// Copies, fingerprints and prints modules.
#include "ch4/inspect/Snapshots.h"

#include "ch4/cloning/Cloning.h"
#include "ch4/inspect/Trial.h"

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

Silence::Silence(Context &context) : context(context), listeners(context.getListeners()) {
  for (Listener *listener : listeners)
    context.removeListener(listener);
}

Silence::~Silence() {
  for (Listener *listener : listeners)
    context.addListener(listener);
}

/// Types and attributes are uniqued, so their addresses say all about them.
Fingerprint takeFingerprint(Module &module) {
  Fingerprint parts;
  for (Function function : module.getFunctions()) {
    llvm::append_values(parts, function.getStorage(), function.getType().getStorage(),
                        StringAttr::get(module.getContext(), function.getName()).getStorage());
    function.walk([&](Operation &op) {
      llvm::append_values(parts, &op.getDefinition(), op.getBlock());
      for (const NamedAttribute &entry : op.getAttrs())
        llvm::append_values(parts, entry.name.data(), entry.value.getStorage());
      for (Value value : concatenate(op.getOperands(), op.getResults()))
        llvm::append_values(parts, value.getStorage(),
                            value ? value.getType().getStorage() : nullptr);
    });
  }
  return parts;
}

void SteadyPrinter::print(Function function) {
  Printer &printer = printers.try_emplace(function.getName(), os).first->second;
  printSymbol(os << function.getParent()->functionDialect << ".func ", function.getName());
  if (!function.isDeclaration()) {
    printer << "(" << function.getBody().getArguments() << ") : " << function.getType();
    printer.printRegion(function.getRegion(), /*printsArguments=*/false);
  }
  os << "\n";
}

std::string SteadyPrinter::print(Module &module) {
  Block spare;
  Value erased = spare.addArgument(NoneType::get(module.getContext()));
  for (Function function : module.getFunctions()) {
    function.walk([&](Operation &op) {
      for (OpOperand &use : op.getOpOperands())
        if (!use.get())
          use.set(erased);
    });
    if (!survives([&] { print(function); }))
      os << " (the rest cannot be printed)\n";
  }
  return std::exchange(text, "");
}

} // namespace toy
