// Keeps a function's parent, and its module's list and symbol table, in agreement.
#include "ch2/ir/Function.h"

namespace toy {

Function Function::create(Context &context, Location loc, StringRef name, FunctionType type) {
  auto *storage = new FunctionStorage;
  storage->context = &context;
  storage->name = name;
  storage->loc = loc;
  storage->type = type;
  storage->argumentAttributes.resize(type.getInputs().size());
  storage->body.parentFunction = storage;
  return Function(storage);
}

void Function::erase() const {
  if (storage->parent)
    storage->parent->remove(*this);
  delete storage;
}

void Function::setName(StringRef name) const {
  if (storage->parent)
    storage->parent->symbols.erase(storage->name);
  storage->name = name.str();
  if (storage->parent)
    storage->parent->addSymbol(*this);
}

void Function::setType(ArrayRef<Type> inputs, ArrayRef<Type> results) const {
  storage->type = FunctionType::get(getContext(), inputs, results);
  storage->argumentAttributes.resize(inputs.size());
}

void Function::walk(function_ref<void(Operation &)> visit) const {
  if (!isDeclaration())
    getBody().walk(visit);
}

Module::~Module() {
  for (Function function : getFunctions())
    function.erase();
}

void Module::push_back(Function function) {
  if (Module *oldParent = function.getParent())
    oldParent->remove(function);
  function.getStorage()->parent = this;
  functions.push_back(*function.getStorage());
  addSymbol(function);
}

void Module::addSymbol(Function function) {
  std::string &name = function.getStorage()->name;
  const std::string wanted = name;
  while (!symbols.try_emplace(name, function).second)
    name = wanted + "." + std::to_string(nextSuffix++);
}

void Module::remove(Function function) {
  assert(function.getParent() == this && "the function is not in this module");
  symbols.erase(function.getName());
  functions.remove(*function.getStorage());
  function.getStorage()->parent = nullptr;
}

std::vector<Function> Module::getFunctions() {
  std::vector<Function> handles;
  for (FunctionStorage &storage : functions)
    handles.emplace_back(&storage);
  return handles;
}

Function getCallee(const Operation &call) {
  return call.getParentFunction().getParent()->getCallee(call);
}

} // namespace toy
