// Writes IR as text, in MLIR's syntax.
#pragma once

#include "ch2/ir/Function.h"

#include "llvm/ADT/SetVector.h"

namespace toy {

/// Given the sources, it ends each operation and function with its `loc(...)`.
void print(Module &module, raw_ostream &os, const SourceManager *sources = nullptr);

/// Numbers the values of a function as it meets them, unless their operation suggests a name. An
/// OpSyntax prints through this.
class Printer {
public:
  explicit Printer(raw_ostream &os, const SourceManager *sources = nullptr)
      : os(os), sources(sources) {}
  virtual ~Printer() = default;

  void printModule(Module &module);
  virtual void printFunction(Function function);
  /// Everything but the name, which tells two functions with one body from two that differ.
  void printSignatureAndBody(Function function);

  Printer &operator<<(Value value);
  Printer &operator<<(const Values &values);
  Printer &operator<<(const SmallVector<Type> &types);
  template <typename Printable> Printer &operator<<(const Printable &printable) {
    os << printable;
    return *this;
  }
  raw_ostream &getStream() { return os; }

  /// ` {name = value}`, or nothing if that would be empty.
  void printAttributes(const AttributeList &attributes, ArrayRef<StringRef> elided = {});
  /// ` : (T, U) -> V`
  void printFunctionalType(Operation &op);
  /// ` { ... }`, opened by `^bb0(%arg0: T):` if the block has arguments and they are wanted.
  void printRegion(Region &region, bool printsArguments = true);

protected:
  virtual void printOperation(Operation &op);
  /// A value's name without its number: nothing for `%0`, "arg" for `%arg0`, "c1" for `%c1`.
  static std::string getStem(Value value);
  /// The values of each stem are counted apart.
  virtual unsigned getNumber(Value value, StringRef stem);

  unsigned indentation = 0;

private:
  void printDefaultForm(Operation &op);
  void printLocation(Location loc);

  raw_ostream &os;
  const SourceManager *sources;
  DenseMap<Value, unsigned> numbers;
  llvm::StringMap<unsigned> counters;
};

/// `@callee(%0, %1) : (T, U) -> V`
void printCall(Printer &printer, Operation &op);

} // namespace toy
