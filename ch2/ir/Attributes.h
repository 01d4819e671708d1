// Attributes: the constant data of an operation or a function. They are uniqued like types.
#pragma once

#include "ch2/ir/Types.h"

namespace toy {

struct AttributeStorage : BaseStorage {
  virtual void print(raw_ostream &os) const = 0;

protected:
  ~AttributeStorage() = default;
};

class Attribute : public UniquedHandle<AttributeStorage> {
public:
  using UniquedHandle::UniquedHandle;
};

/// An attribute that says something just by being there: `{noalias}`.
struct UnitAttrStorage final : AttributeStorage, Singleton {
  static constexpr StringLiteral Name = "UnitAttr";
  void print(raw_ostream &os) const override { os << "unit"; }
};
using UnitAttr = SimpleHandle<Attribute, UnitAttrStorage>;

/// Storage that is nothing but its key.
template <typename Stored> struct SimpleAttrStorage : AttributeStorage {
  using Key = Stored;

  explicit SimpleAttrStorage(Key value) : value(value) {}
  static llvm::hash_code hash(Key key) { return llvm::hash_value(key); }
  bool matches(Key key) const { return value == key; }

  Key value;
};

/// `42`
struct IntegerAttrStorage final : SimpleAttrStorage<int64_t> {
  static constexpr StringLiteral Name = "IntegerAttr";
  IntegerAttrStorage(Arena &, Key key) : SimpleAttrStorage(key) {}
  void print(raw_ostream &os) const override { os << value; }
};
using IntegerAttr = SimpleHandle<Attribute, IntegerAttrStorage>;

/// `"text"`
struct StringAttrStorage final : SimpleAttrStorage<StringRef> {
  static constexpr StringLiteral Name = "StringAttr";
  StringAttrStorage(Arena &arena, Key key) : SimpleAttrStorage(key.copy(arena)) {}
  void print(raw_ostream &os) const override;
};
using StringAttr = SimpleHandle<Attribute, StringAttrStorage>;

/// `[a, b]`
struct ArrayAttrStorage final : SimpleAttrStorage<ArrayRef<Attribute>> {
  static constexpr StringLiteral Name = "ArrayAttr";
  ArrayAttrStorage(Arena &arena, Key key) : SimpleAttrStorage(copyInto(arena, key)) {}
  void print(raw_ostream &os) const override;
};
using ArrayAttr = SimpleHandle<Attribute, ArrayAttrStorage>;

/// `dense<[1.0, 2.0]> : tensor<2xf64>`. Elements are compared by their bits, so that 0 and -0
/// stay apart and a NaN finds itself.
struct DenseElementsAttrStorage final : AttributeStorage {
  static constexpr StringLiteral Name = "DenseElementsAttr";
  using Key = std::pair<TensorType, ArrayRef<double>>;

  DenseElementsAttrStorage(Arena &arena, const Key &key)
      : type(key.first), elements(copyInto(arena, key.second)) {}
  static llvm::hash_code hash(const Key &key);
  bool matches(const Key &key) const;
  void print(raw_ostream &os) const override;

  TensorType type;
  ArrayRef<double> elements;
};

class DenseElementsAttr : public ConcreteHandle<Attribute, DenseElementsAttrStorage> {
public:
  using ConcreteHandle::ConcreteHandle;
  /// Takes every element, or one that stands for all.
  static DenseElementsAttr get(Context &context, TensorType type, ArrayRef<double> elements);

  TensorType getType() const { return self().type; }
  /// A splat is a tensor whose elements are all the same. It stores only one.
  bool isSplat() const { return self().elements.size() == 1; }
  ArrayRef<double> getElements() const { return self().elements; }

  /// `dense<...>`, without the type.
  void printElements(raw_ostream &os) const;
};

/// Text that reads back as exactly `value`.
void printFloat(raw_ostream &os, double value);

void printQuoted(raw_ostream &os, StringRef text);

/// `@name`, in quotes if it needs them.
void printSymbol(raw_ostream &os, StringRef name);

/// The name of an attribute, which knows the class of its value.
template <typename Concrete> struct AttrName : StringLiteral {
  using StringLiteral::StringLiteral;
};

namespace attr {
constexpr AttrName<StringAttr> Callee = "callee";
} // namespace attr

struct NamedAttribute {
  StringRef name; // A string literal, or text that the context owns.
  Attribute value;
  bool operator==(const NamedAttribute &) const = default;
};

/// A short list, searched in order.
class AttributeList : public SmallVector<NamedAttribute, 1> {
public:
  using SmallVector::SmallVector;

  /// Null if there is none of that name.
  Attribute get(StringRef name) const;
  void set(StringRef name, Attribute value);
};

} // namespace toy
