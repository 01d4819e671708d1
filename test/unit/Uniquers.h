// What the tests of the uniquer work out from its counts.
#pragma once

#include "ch2/ir/StorageUniquer.h"

namespace toy {

inline size_t countPendingDestructors(const StorageUniquer &uniquer) {
  size_t count = 0;
  for (const StorageClass &storageClass : uniquer.getClasses())
    count += storageClass.destroy ? storageClass.instances - storageClass.destructorsRun : 0;
  return count;
}

} // namespace toy
