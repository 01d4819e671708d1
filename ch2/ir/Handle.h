// Types, attributes, values and functions are all handles: one pointer, passed by value.
#pragma once

#include "common/LLVM.h"

namespace toy {

template <typename StorageType> class Handle {
public:
  using Storage = StorageType;

  Handle() = default;
  explicit Handle(Storage *storage) : storage(storage) {}

  explicit operator bool() const { return storage != nullptr; }
  bool operator==(const Handle &) const = default;
  Storage *getStorage() const { return storage; }

  friend llvm::hash_code hash_value(Handle handle) { return llvm::hash_value(handle.storage); }

protected:
  Storage *storage = nullptr;
};

/// A handle to uniqued storage, which can be asked what class it is.
template <typename StorageType> class UniquedHandle : public Handle<StorageType> {
public:
  using Handle<StorageType>::Handle;

  template <typename Concrete> bool isa() const {
    return this->storage && this->storage->template is<typename Concrete::Storage>();
  }
  template <typename Concrete> Concrete dyn_cast() const {
    return Concrete(isa<Concrete>() ? this->storage : nullptr);
  }
  template <typename Concrete> Concrete cast() const {
    assert(isa<Concrete>() && "a handle to another class of storage");
    return Concrete(this->storage);
  }

  friend raw_ostream &operator<<(raw_ostream &os, UniquedHandle handle) {
    handle.storage->print(os);
    return os;
  }
};

/// The base of a handle such as TensorType, which is a Type whose storage is known.
template <typename Base, typename ConcreteStorage> class ConcreteHandle : public Base {
public:
  using Base::Base;
  using Storage = ConcreteStorage;

protected:
  ConcreteStorage &self() const { return *static_cast<ConcreteStorage *>(this->storage); }
};

template <typename T>
concept IsHandle = std::is_base_of_v<Handle<typename T::Storage>, T>;

} // namespace toy

/// Lets any handle be the key of a DenseMap.
template <toy::IsHandle T> struct llvm::DenseMapInfo<T, void> {
  using Pointers = DenseMapInfo<typename T::Storage *>;
  static T getEmptyKey() { return T(Pointers::getEmptyKey()); }
  static T getTombstoneKey() { return T(Pointers::getTombstoneKey()); }
  static unsigned getHashValue(T handle) { return Pointers::getHashValue(handle.getStorage()); }
  static bool isEqual(T a, T b) { return a == b; }
};
