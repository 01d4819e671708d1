// Reads IR from the text that the Printer writes, and from MLIR's generic form.
#pragma once

#include "ch2/ir/Function.h"
#include "ch2/text/Scanner.h"
#include "common/Diagnostics.h"

#include <deque>

namespace toy {

/// The operations and types that the reader knows by name. Each chapter adds its own.
struct Dialect {
  llvm::StringMap<const OpDefinition *> ops;
  /// For `!toy.name<...>`: reads what follows the name.
  llvm::StringMap<Type (*)(Reader &)> types;
};

/// Adds the functions in `text` to `module`, and verifies it. Given `sources`, it makes errors name
/// the places that any `loc(...)` state.
LogicalResult readModule(StringRef text, const Dialect &dialect, Module &module,
                         Diagnostics &diagnostics, SourceManager *sources = nullptr);

/// The parts of an operation, as they are read.
struct OperationState {
  Values operands;
  SmallVector<Type> resultTypes;
  AttributeList attributes;
  std::deque<Region> regions;
};

/// An OpSyntax reads through this.
class Reader : public Scanner {
public:
  Reader(StringRef text, const Dialect &dialect, Module &module)
      : Scanner(text), dialect(dialect), module(module) {}

  Context &getContext() const { return module.getContext(); }

  // Reader.cpp
  void readModule();
  Value readOperand();
  /// Reads a type, which must be the one that `value` has.
  void readTypeOf(Value value);
  /// `: (T, U) -> V`
  void readFunctionalType(OperationState &state);

  // ReadTypesAndAttributes.cpp
  Type readType();
  SmallVector<Type> readResultTypes();
  Attribute readAttribute();
  /// `{name = value}`, if that comes next.
  void readAttributes(AttributeList &attributes);

  // ReadLocations.cpp
  void redirectLocations(SourceManager *sources);

private:
  void readFunction();
  void readRegion(Region &region);
  void readOperationsInto(Block &block);
  void readOperation(Block &block);
  const OpDefinition &readOperationName(bool isGeneric);
  void readGenericForm(OperationState &state);
  void readDefaultForm(const OpDefinition &definition, OperationState &state);
  StringRef readValueName();
  void define(StringRef name, Value value);

  Type readTensorType();
  ElementType readElementType();
  Attribute readDenseElements();
  Shape readNestedElements(std::vector<double> &elements);

  /// The places that a `loc(...)` names, best first. Each is in a file, or is an alias.
  struct Origin {
    std::string file;
    int64_t line = 0;
    int64_t column = 0;
    StringRef alias;
  };
  using Origins = SmallVector<Origin, 1>;
  void readTrailingLocation(Location owner = {});
  bool readLocationAlias();
  void readOrigins(Origins &origins);
  std::optional<Origin> resolve(ArrayRef<Origin> origins) const;

  std::vector<std::pair<Location, Origins>> statedLocations;
  llvm::StringMap<std::optional<Origin>> aliases;

  const Dialect &dialect;
  Module &module;
  size_t operationCount = 0;
  llvm::StringMap<Value> values;
  std::vector<StringRef> definedNames; // In order, so that a region can forget its own.
};

} // namespace toy
