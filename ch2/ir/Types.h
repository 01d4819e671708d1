// Types. Each is a storage class, which the uniquer builds, and a handle that points at it.
#pragma once

#include "ch2/ir/Context.h"
#include "ch2/ir/Handle.h"
#include "common/runtime/Elements.h"

namespace toy {

inline bool isWider(ElementType a, ElementType b) { return getInfo(a).bytes > getInfo(b).bytes; }

using Shape = SmallVector<int64_t, 4>;

/// `Dynamic`, if that depends on a `?`. So is a stride that does.
int64_t countElements(ArrayRef<int64_t> shape);

Shape dropUnitAxes(ArrayRef<int64_t> shape);

/// How far apart neighbours along each axis lie, in row-major order.
Shape getStrides(ArrayRef<int64_t> shape);

/// The whole handle, for storage that holds one `value` or none.
template <typename Base, typename Stored> class SimpleHandle : public ConcreteHandle<Base, Stored> {
public:
  using ConcreteHandle<Base, Stored>::ConcreteHandle;
  static SimpleHandle get(Context &context, const Stored::Key &key = {}) {
    return SimpleHandle(context.getUniquer().get<Stored>(key));
  }
  auto getValue() const { return this->self().value; }
};

/// The destructor is not virtual: that would make every type's storage non-trivial.
struct TypeStorage : BaseStorage {
  virtual void print(raw_ostream &os) const = 0;

  /// Whether the two could turn out equal once every shape is known.
  virtual bool isCompatibleWith(TypeStorage &other) const { return this == &other; }
  /// Whether it is one of chapter 5's types of numbers, on which element-wise operations work too.
  virtual bool isElement() const { return false; }

protected:
  ~TypeStorage() = default;
};

class Type : public UniquedHandle<TypeStorage> {
public:
  using UniquedHandle::UniquedHandle;
  bool isCompatibleWith(Type other) const { return storage->isCompatibleWith(*other.storage); }
  bool isElement() const { return storage->isElement(); }
};

bool areCompatible(ArrayRef<Type> first, ArrayRef<Type> second);

/// `tensor<2x3xf64>` or `tensor<?x3xf32>`. While nothing is known, not even the element type, it is
/// `tensor<*xf64>`.
struct TensorTypeStorage final : TypeStorage {
  static constexpr StringLiteral Name = "TensorType";
  struct Key {
    bool isRanked;
    ElementType elementType;
    ArrayRef<int64_t> shape;
  };

  TensorTypeStorage(Arena &arena, const Key &key)
      : isRanked(key.isRanked), elementType(key.elementType), shape(copyInto(arena, key.shape)) {}
  static llvm::hash_code hash(const Key &key) { return llvm::hash_value(key.shape); }
  bool matches(const Key &key) const {
    return isRanked == key.isRanked && elementType == key.elementType && shape == key.shape;
  }
  void print(raw_ostream &os) const override;
  bool isCompatibleWith(TypeStorage &other) const override;

  bool isRanked;
  ElementType elementType;
  ArrayRef<int64_t> shape;
};

class TensorType : public ConcreteHandle<Type, TensorTypeStorage> {
public:
  using ConcreteHandle::ConcreteHandle;
  static TensorType get(Context &context, ArrayRef<int64_t> shape,
                        ElementType elementType = ElementType::F64);
  static TensorType getUnranked(Context &context, ElementType elementType = ElementType::F64);

  bool isRanked() const { return self().isRanked; }
  bool isScalar() const { return isRanked() && getShape().empty(); }
  ArrayRef<int64_t> getShape() const { return self().shape; }
  bool isDynamic() const { return llvm::is_contained(getShape(), Dynamic); }
  ElementType getElementType() const { return self().elementType; }
};

/// `(T, U) -> V`
struct FunctionTypeStorage final : TypeStorage {
  static constexpr StringLiteral Name = "FunctionType";
  using Key = std::pair<ArrayRef<Type>, ArrayRef<Type>>;

  FunctionTypeStorage(Arena &arena, const Key &key)
      : inputs(copyInto(arena, key.first)), results(copyInto(arena, key.second)) {}
  static llvm::hash_code hash(const Key &key) { return llvm::hash_combine(key.first, key.second); }
  bool matches(const Key &key) const { return key == Key(inputs, results); }
  void print(raw_ostream &os) const override;

  ArrayRef<Type> inputs;
  ArrayRef<Type> results;
};

class FunctionType : public ConcreteHandle<Type, FunctionTypeStorage> {
public:
  using ConcreteHandle::ConcreteHandle;
  static FunctionType get(Context &context, ArrayRef<Type> inputs, ArrayRef<Type> results);

  ArrayRef<Type> getInputs() const { return self().inputs; }
  ArrayRef<Type> getResults() const { return self().results; }
};

/// `none`: what the front end calls the result of a function that returns nothing.
struct NoneTypeStorage final : TypeStorage, Singleton {
  static constexpr StringLiteral Name = "NoneType";
  void print(raw_ostream &os) const override { os << "none"; }
};
using NoneType = SimpleHandle<Type, NoneTypeStorage>;

/// `<2x3xf64>`
void printContents(raw_ostream &os, TensorType type);

/// `T` for one result, and otherwise `(T, U)`.
void printResultTypes(raw_ostream &os, ArrayRef<Type> results);

void printSignature(raw_ostream &os, ArrayRef<Type> inputs, ArrayRef<Type> results);

} // namespace toy
