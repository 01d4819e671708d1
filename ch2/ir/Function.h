// Functions, and the module that holds them.
#pragma once

#include "ch2/ir/Operation.h"

#include "llvm/ADT/StringMap.h"

namespace toy {

class Module;

/// Everything that a function is. Code deals in Function handles instead.
struct FunctionStorage : llvm::ilist_node<FunctionStorage> {
  Context *context = nullptr;
  Module *parent = nullptr;
  std::string name;
  Location loc;
  FunctionType type;
  bool isPrivate = true;
  AttributeList attributes;
  std::vector<AttributeList> argumentAttributes; // Always one list for each argument.
  Region body;                                   // Empty if the function is only declared.
};

/// A handle: copying one gives a second name for the same function. Chapter 4 makes real copies.
class Function : public Handle<FunctionStorage> {
public:
  using Handle::Handle;

  /// The function has no body and no parent. It is the caller's until a module takes it.
  static Function create(Context &context, Location loc, StringRef name, FunctionType type);
  /// Destroys the function, whether or not it is in a module.
  void erase() const;

  Context &getContext() const { return *storage->context; }
  Module *getParent() const { return storage->parent; }
  Location getLoc() const { return storage->loc; }
  StringRef getName() const { return storage->name; }
  void setName(StringRef name) const;

  /// Only code in the module can call a private function.
  bool isPrivate() const { return storage->isPrivate; }
  void setPrivate(bool isPrivate) const { storage->isPrivate = isPrivate; }

  FunctionType getType() const { return storage->type; }
  /// The caller keeps the entry block's arguments in step.
  void setType(ArrayRef<Type> inputs, ArrayRef<Type> results) const;

  AttributeList &getAttrs() const { return storage->attributes; }
  AttributeList &getArgAttrs(unsigned i) const { return storage->argumentAttributes[i]; }

  bool isDeclaration() const { return storage->body.empty(); }
  Region &getRegion() const { return storage->body; }
  Block &getBody() const { return storage->body.getBlock(); }
  Block &addEntryBlock() const { return storage->body.emplaceBlock(getType().getInputs()); }
  unsigned getNumArguments() const { return getType().getInputs().size(); }
  Value getArgument(unsigned i) const { return getBody().getArgument(i); }

  void walk(function_ref<void(Operation &)> visit) const;
};

/// Owns its functions, in an intrusive list, and finds them by name.
class Module {
public:
  explicit Module(Context &context) : context(context) {}
  ~Module();

  Context &getContext() const { return context; }

  /// Takes `function` from any module that it is in. If its name is taken, it gains a suffix.
  void push_back(Function function);
  /// Hands the function back to the caller.
  void remove(Function function);

  /// Null if there is none.
  Function lookup(StringRef name) const { return symbols.lookup(name); }
  /// The function that a CallLike operation names.
  Function getCallee(const Operation &call) const { return lookup(call.get(attr::Callee)); }
  /// A copy of the list, so the caller may add and erase as it goes.
  std::vector<Function> getFunctions();

  /// Operations that stand outside any function.
  Block &getGlobals() { return globals; }

  /// For messages: the variables that the `if` or the loop at some place in the source gives as its
  /// results.
  DenseMap<const char *, SmallVector<StringRef, 2>> joinedVariables;

  /// The dialect that functions are printed in: `toy.func`.
  StringRef functionDialect = "toy";

private:
  friend class Function;
  void addSymbol(Function function);

  Context &context;
  Block globals;
  llvm::simple_ilist<FunctionStorage> functions;
  llvm::StringMap<Function> symbols;
  unsigned nextSuffix = 1;
};

/// Module::getCallee, in the module that holds `call`.
Function getCallee(const Operation &call);

/// Whether the user wrote this call. A function that the compiler has made stands where its call
/// does.
inline bool isInSource(const Operation &call, Function callee) {
  return call.getLoc() != callee.getLoc();
}

} // namespace toy
