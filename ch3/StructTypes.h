// The two struct types. One keeps everything in the arena; the other owns memory of its own, and
// so is the first storage whose destructor has to run.
#pragma once

#include "ch2/ir/Types.h"

namespace toy {

/// What a type holds, at any depth. A struct's type keeps this, since nesting can double its size
/// with each line of a program.
struct Contents {
  size_t tensors = 0;
  size_t leaves = 0; // Empty structs too.
  bool hasAnyShape = false;
  bool hasEveryShape = true;
  bool hasDynamicSize = false;
};

Contents getContents(Type type);
Contents getContents(ArrayRef<Type> fieldTypes);

/// `!toy.struct<T, U>`: a literal type. It is nothing but its layout, so plain structs of the same
/// layout are the same type, and mix freely.
struct StructTypeStorage final : TypeStorage {
  static constexpr StringLiteral Name = "StructType";
  using Key = ArrayRef<Type>;

  StructTypeStorage(Arena &arena, Key key)
      : fieldTypes(copyInto(arena, key)), contents(getContents(key)) {}
  static llvm::hash_code hash(Key key) { return llvm::hash_combine_range(key); }
  bool matches(Key key) const { return fieldTypes == key; }
  void print(raw_ostream &os) const override;
  bool isCompatibleWith(TypeStorage &other) const override;

  ArrayRef<Type> fieldTypes;
  Contents contents;
};
static_assert(std::is_trivially_destructible_v<StructTypeStorage>);

class StructType : public ConcreteHandle<Type, StructTypeStorage> {
public:
  using ConcreteHandle::ConcreteHandle;
  static StructType get(Context &context, ArrayRef<Type> fieldTypes);
  ArrayRef<Type> getFieldTypes() const { return self().fieldTypes; }
};

struct StructBody {
  bool operator==(const StructBody &) const = default;

  std::vector<std::string> fieldNames;
  std::vector<Type> fieldTypes;
  std::string destructor; // The name of a function. There is room for one, or none.
};

/// `!toy.named_struct<"Guard" {id: T} destructor @f>`: the type of an owned struct, which is known
/// by its name and mixes with no other. Only the name is the key. The body comes later, and lives
/// on the heap, where the arena would never free it.
struct NamedStructTypeStorage final : TypeStorage {
  static constexpr StringLiteral Name = "NamedStructType";
  using Key = StringRef;

  NamedStructTypeStorage(Arena &, Key key) : name(key) {}
  static llvm::hash_code hash(Key key) { return llvm::hash_value(key); }
  bool matches(Key key) const { return name == key; }
  void print(raw_ostream &os) const override;
  bool isCompatibleWith(TypeStorage &other) const override;

  std::string name;
  std::optional<StructBody> body;
  Contents contents;
};
static_assert(!std::is_trivially_destructible_v<NamedStructTypeStorage>);

class NamedStructType : public ConcreteHandle<Type, NamedStructTypeStorage> {
public:
  using ConcreteHandle::ConcreteHandle;
  static NamedStructType get(Context &context, StringRef name);

  /// Succeeds the first time, and afterwards only for the same body again.
  LogicalResult setBody(Context &context, StructBody body) const;

  StringRef getName() const { return self().name; }
  /// Null until it is set.
  const StructBody *getBody() const { return self().body ? &*self().body : nullptr; }
};

bool isStruct(Type type);

/// The fields of either kind of struct.
ArrayRef<Type> getFieldTypes(Type type);

/// Teaches the reader both types.
void addStructTypes(struct Dialect &dialect);

} // namespace toy
