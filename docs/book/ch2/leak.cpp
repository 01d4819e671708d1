// What an arena leaks: not the objects in it, but what they own.
#include <cstdio>
#include <memory_resource>
#include <vector>

static int heapBlocks = 0;

/// Like std::allocator, but it counts the blocks that have not been given back.
template <typename T> struct Counting {
  using value_type = T;
  T *allocate(size_t count) {
    ++heapBlocks;
    return std::allocator<T>().allocate(count);
  }
  void deallocate(T *block, size_t count) {
    --heapBlocks;
    std::allocator<T>().deallocate(block, count);
  }
};

struct Storage {
  std::vector<int, Counting<int>> shape = {2, 3};
};

int main() {
  for (bool runsDestructors : {false, true}) {
    heapBlocks = 0;
    {
      std::pmr::monotonic_buffer_resource arena;
      std::vector<Storage *> made;
      for (int i = 0; i < 1000; ++i)
        made.push_back(new (arena.allocate(sizeof(Storage))) Storage());
      if (runsDestructors)
        for (Storage *storage : made)
          storage->~Storage();
    } // The arena frees all its memory here.
    std::printf("%s destructors, %d blocks leak\n", runsDestructors ? "with" : "without",
                heapBlocks);
  }
}
