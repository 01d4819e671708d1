// A sanitizer brings its own malloc, and a hook into it. Otherwise we stand in front of glibc's.
#include "test/unit/Allocations.h"

static thread_local size_t allocationCount = 0;

size_t toy::getAllocationCount() { return allocationCount; }

// NOLINTBEGIN(bugprone-reserved-identifier,readability-identifier-naming): the names are not ours.
extern "C" {
#ifdef TOY_SANITIZER_OWNS_MALLOC

void __sanitizer_malloc_hook(const volatile void *, size_t) { ++allocationCount; }

#else

void *__libc_malloc(size_t size);
void *__libc_calloc(size_t count, size_t size);
void *__libc_realloc(void *memory, size_t size);
void *__libc_memalign(size_t alignment, size_t size);

static void *counted(void *memory) {
  ++allocationCount;
  return memory;
}

void *malloc(size_t size) { return counted(__libc_malloc(size)); }
void *calloc(size_t count, size_t size) { return counted(__libc_calloc(count, size)); }
void *realloc(void *memory, size_t size) { return counted(__libc_realloc(memory, size)); }
void *aligned_alloc(size_t alignment, size_t size) {
  return counted(__libc_memalign(alignment, size));
}

#endif
}
// NOLINTEND(bugprone-reserved-identifier,readability-identifier-naming)
