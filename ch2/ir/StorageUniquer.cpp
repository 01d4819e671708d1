// The uniquer's book-keeping: which storage exists, and which of it must be destroyed.
#include "ch2/ir/StorageUniquer.h"

namespace toy {

StorageKind &StorageUniquer::findOrAddKind(const StorageKind &kind) {
  std::scoped_lock lock(mutex);
  for (StorageKind &known : kinds)
    if (known.id == kind.id)
      return known;
  return kinds.emplace_back(kind);
}

void StorageUniquer::adopt(Entry entry, StorageKind &kind, size_t bytes) {
  entry.storage->kind = &kind;
  table.insert(entry);
  // The arena will free the storage's own bytes, but not what a member such as a vector owns.
  if (kind.destroy)
    needDestructor.push_back(entry.storage);
  ++kind.instances;
  kind.bytes += bytes;
  bytesCounted += bytes;
}

void StorageUniquer::destroyStorage() {
  // Later storage may refer to earlier storage, never the other way round.
  for (BaseStorage *storage : llvm::reverse(needDestructor)) {
    StorageKind &kind = *storage->kind;
    kind.destroy(storage);
    ++kind.destructorsRun;
  }
  needDestructor.clear();
}

} // namespace toy
