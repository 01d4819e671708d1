// The uniquer builds each distinct type or attribute once, so that comparing two is comparing
// pointers. It is also the one place that knows which of them need their destructors run.
#pragma once

#include "common/LLVM.h"

#include "llvm/ADT/Hashing.h"
#include "llvm/Support/Allocator.h"

#include <deque>
#include <mutex>
#include <variant>

namespace toy {

/// Hands out memory by bumping a pointer, and frees it all at once. It runs no destructors.
/// The slab size is not LLVM's usual one, so that the linker keeps this allocator's code apart from
/// the copy inside LLVM's libraries: under AddressSanitizer only this one marks what is in use.
using Arena = llvm::BumpPtrAllocatorImpl<llvm::MallocAllocator, 16384>;

template <typename T> ArrayRef<T> copyInto(Arena &arena, ArrayRef<T> elements) {
  static_assert(std::is_trivially_destructible_v<T>, "nothing would destroy these elements");
  return elements.copy(arena);
}

/// What a uniquer knows about one class of storage.
struct StorageClass {
  const void *id;
  StringRef name;
  void (*destroy)(class BaseStorage *); // Null if the class is trivially destructible.
  size_t instances = 0;
  size_t hits = 0;
  size_t bytes = 0;
  size_t destructorsRun = 0;
};

/// A storage class derives from this, and has:
///
///   static constexpr StringLiteral Name = ...;
///   using Key = ...;                      // What tells one from another. It may borrow memory.
///   Storage(Arena &, const Key &);        // Copies what the key borrows.
///   static llvm::hash_code hash(const Key &);
///   bool matches(const Key &) const;
class BaseStorage {
public:
  template <typename Storage> bool is() const { return storageClass->id == getId<Storage>(); }

  /// Each instantiation has a variable of its own, and its address stands for the class.
  template <typename Storage> static const void *getId() {
    static char id;
    return &id;
  }

private:
  friend class StorageUniquer;
  StorageClass *storageClass = nullptr;
};

/// Derive from this too for storage that has no parameters, and so one instance.
struct Singleton {
  using Key = std::monostate;
  static llvm::hash_code hash(Key) { return 0; }
  static bool matches(Key) { return true; }
};

/// Safe to use from many threads, and from inside a storage's constructor.
class StorageUniquer {
public:
  StorageUniquer() = default;
  ~StorageUniquer() { destroyStorage(); }

  template <typename Storage> Storage *get(const Storage::Key &key = {}) {
    Lookup<Storage> lookup{unsigned(size_t(Storage::hash(key))), key};
    std::scoped_lock lock(mutex);
    auto found = table.find_as(lookup);
    if (found == table.end())
      return create<Storage>(lookup);
    ++found->storage->storageClass->hits;
    return static_cast<Storage *>(found->storage);
  }

  /// Runs `change` under the lock. It may alter any storage's state but its key.
  template <typename Change> auto mutate(Change change) {
    std::scoped_lock lock(mutex);
    return change();
  }

  /// `get` does this the first time that it meets a class.
  template <typename Storage> StorageClass &registerClass() {
    static_assert(
        requires { sizeof(Storage); },
        "registering a storage class needs its whole definition, to see if it has a destructor");
    void (*destroy)(BaseStorage *) = nullptr;
    if constexpr (!std::is_trivially_destructible_v<Storage>)
      destroy = [](BaseStorage *storage) { static_cast<Storage *>(storage)->~Storage(); };
    return findOrAddClass({BaseStorage::getId<Storage>(), Storage::Name, destroy});
  }

  /// Runs the destructors, last made first. Every handle dangles afterwards.
  void destroyStorage();

  const std::deque<StorageClass> &getClasses() const { return classes; }

private:
  struct Entry {
    unsigned hash;
    BaseStorage *storage;
  };

  /// Lets the table be searched by key, with no storage built to compare against.
  template <typename Storage> struct Lookup {
    unsigned hash;
    const Storage::Key &key;
  };

  struct EntryInfo {
    using Pointers = llvm::DenseMapInfo<BaseStorage *>;
    static Entry getEmptyKey() { return {0, Pointers::getEmptyKey()}; }
    static Entry getTombstoneKey() { return {0, Pointers::getTombstoneKey()}; }
    static unsigned getHashValue(const auto &entryOrLookup) { return entryOrLookup.hash; }
    static bool isEqual(const Entry &a, const Entry &b) { return a.storage == b.storage; }

    template <typename Storage> static bool isEqual(const Lookup<Storage> &lookup, Entry entry) {
      // Equal hashes prove nothing: the class and the key decide. Nothing is ever erased, so
      // there are no tombstones to meet.
      return lookup.hash == entry.hash && entry.storage != Pointers::getEmptyKey() &&
             entry.storage->is<Storage>() &&
             static_cast<Storage *>(entry.storage)->matches(lookup.key);
    }
  };

  template <typename Storage> Storage *create(const Lookup<Storage> &lookup) {
    StorageClass &storageClass = registerClass<Storage>();
    size_t bytesBefore = arena.getBytesAllocated() - bytesCounted;
    void *memory = arena.Allocate<Storage>();
    Storage *storage = nullptr;
    if constexpr (std::is_base_of_v<Singleton, Storage>)
      storage = new (memory) Storage();
    else
      storage = new (memory) Storage(arena, lookup.key);
    // The constructor may have made other storage, so the table is touched only now.
    adopt({lookup.hash, storage}, storageClass,
          arena.getBytesAllocated() - bytesCounted - bytesBefore);
    return storage;
  }

  StorageClass &findOrAddClass(const StorageClass &storageClass);
  void adopt(Entry entry, StorageClass &storageClass, size_t bytes);

  std::recursive_mutex mutex;
  Arena arena;
  size_t bytesCounted = 0; // The part of the arena that some class has been charged for.
  DenseSet<Entry, EntryInfo> table;
  std::deque<StorageClass> classes;
  std::vector<BaseStorage *> needDestructor;
};

} // namespace toy
