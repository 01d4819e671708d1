// The uniquer's book-keeping: which storage exists, and which of it must be destroyed.
#include "ch2/ir/StorageUniquer.h"

namespace toy {

StorageClass &StorageUniquer::findOrAddClass(const StorageClass &storageClass) {
  std::scoped_lock lock(mutex);
  for (StorageClass &known : classes)
    if (known.id == storageClass.id)
      return known;
  return classes.emplace_back(storageClass);
}

void StorageUniquer::adopt(Entry entry, StorageClass &storageClass, size_t bytes) {
  entry.storage->storageClass = &storageClass;
  table.insert(entry);
  // The arena will free the storage's own bytes, but not what a member such as a vector owns.
  if (storageClass.destroy)
    needDestructor.push_back(entry.storage);
  ++storageClass.instances;
  storageClass.bytes += bytes;
  bytesCounted += bytes;
}

void StorageUniquer::destroyStorage() {
  // Later storage may refer to earlier storage, never the other way round.
  for (BaseStorage *storage : llvm::reverse(needDestructor)) {
    StorageClass &storageClass = *storage->storageClass;
    storageClass.destroy(storage);
    ++storageClass.destructorsRun;
  }
  needDestructor.clear();
}

} // namespace toy
