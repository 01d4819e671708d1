// The types of the loop level: machine numbers, vectors of them, and buffers.
#pragma once

#include "ch2/ir/Types.h"

namespace toy {

/// The first are the element types, in their order.
enum class ScalarKind : uint8_t { F64, F32, I1, I64, Index };
static_assert(size_t(ScalarKind::I1) == ElementTypes.size());

struct ScalarTypeStorage final : TypeStorage {
  static constexpr StringLiteral Name = "ScalarType";
  using Key = ScalarKind;

  ScalarTypeStorage(Arena &, Key key) : scalarKind(key) {}
  static llvm::hash_code hash(Key key) { return llvm::hash_value(key); }
  bool matches(Key key) const { return scalarKind == key; }
  void print(raw_ostream &os) const override;
  bool isElement() const override { return true; }

  ScalarKind scalarKind;
};

class ScalarType : public ConcreteHandle<Type, ScalarTypeStorage> {
public:
  using ConcreteHandle::ConcreteHandle;
  static ScalarType get(Context &context, ScalarKind kind);
  static ScalarType get(Context &context, ElementType type) {
    return get(context, ScalarKind(type));
  }
  ScalarKind getKind() const { return self().scalarKind; }
};

/// Whether it is one number of an element type: no vector, and no tensor.
bool isFloat(Type type);

/// `vector<4xf64>`: what one vector register holds.
struct VectorTypeStorage final : TypeStorage {
  static constexpr StringLiteral Name = "VectorType";
  using Key = std::pair<int64_t, Type>;
  VectorTypeStorage(Arena &, Key key) : lanes(key.first), element(key.second) {}
  static llvm::hash_code hash(Key key) { return llvm::hash_combine(key.first, key.second); }
  bool matches(Key key) const { return key == Key(lanes, element); }
  void print(raw_ostream &os) const override { os << "vector<" << lanes << "x" << element << ">"; }
  bool isElement() const override { return true; }

  int64_t lanes;
  Type element;
};

class VectorType : public ConcreteHandle<Type, VectorTypeStorage> {
public:
  using ConcreteHandle::ConcreteHandle;
  static VectorType get(Context &context, int64_t lanes, Type element);
  int64_t getLanes() const { return self().lanes; }
  Type getElementType() const { return self().element; }
};

/// 1 for a scalar.
int64_t getLanes(Type type);

/// `memref<2x3xf64>`: memory that holds a tensor, in row-major order. Unlike a tensor it can
/// change.
struct MemRefTypeStorage final : TypeStorage {
  static constexpr StringLiteral Name = "MemRefType";
  using Key = TensorType;

  MemRefTypeStorage(Arena &, Key key) : contents(key) {}
  static llvm::hash_code hash(Key key) { return hash_value(key); }
  bool matches(Key key) const { return contents == key; }
  void print(raw_ostream &os) const override;

  TensorType contents;
};

class MemRefType : public ConcreteHandle<Type, MemRefTypeStorage> {
public:
  using ConcreteHandle::ConcreteHandle;
  static MemRefType get(Context &context, TensorType contents);
  static MemRefType get(Context &context, ArrayRef<int64_t> shape, ElementType type);
  TensorType getContents() const { return self().contents; }
  bool isRanked() const { return self().contents.isRanked(); }
  ArrayRef<int64_t> getShape() const { return self().contents.getShape(); }
};

/// The shape of a tensor or of a buffer.
ArrayRef<int64_t> getShapeOf(Type type);

/// Whether it is a tensor or a buffer with a `?`.
bool isDynamic(Type type);

/// Of a number, or of a vector, a tensor or a buffer of them.
ElementType getElementType(Type type);
inline int64_t getElementBytes(Type type) { return getInfo(getElementType(type)).bytes; }
/// Of a tensor or a buffer.
int64_t countBytes(Type type);

} // namespace toy
