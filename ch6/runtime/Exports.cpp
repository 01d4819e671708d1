// Each export unpacks its arguments, and puts its site on any error.
#include "ch6/runtime/Exports.h"

#include "common/runtime/Allocator.h"
#include "common/runtime/Checks.h"
#include "common/runtime/Npy.h"
#include "common/runtime/Print.h"

#include <utility>

namespace toy::runtime {

void *toy_allocate(int64_t site, int64_t bytes) {
  return at(site, [&] { return allocateBuffer(bytes); });
}

void toy_free(void *buffer) { freeBuffer(buffer); }

void toy_parallel_for(Task task, void *context, int64_t count) {
  parallelFor(task, context, count);
}

static thread_local std::vector<int64_t> unwoundCalls;

void toy_note_call(int64_t site) { unwoundCalls.push_back(site); }

std::vector<int64_t> takeUnwoundCalls() { return std::exchange(unwoundCalls, {}); }

void toy_print_text(int64_t, const char *text, int64_t length) { printText({text, text + length}); }

void toy_print_scalar(int64_t site, double value) {
  toy_print_tensor(site, &value, nullptr, 0, ElementType::F64);
}

void toy_print_tensor(int64_t site, double *elements, const int64_t *sizes, int64_t rank,
                      ElementType) {
  at(site, [&] { printTensor(elements, {sizes, size_t(rank)}); });
}

void toy_end_print(int64_t site) { at(site, endPrint); }

void toy_print_converted(int64_t site, const char *conversion, int64_t length, double *elements,
                         const int64_t *sizes, int64_t rank, ElementType) {
  size_t count = Buffer{elements, {sizes, size_t(rank)}}.count();
  at(site, [&] { printConverted({conversion, conversion + length}, {elements, count}); });
}

void toy_end_printf(int64_t site) { at(site, endPrintf); }

void toy_load(int64_t site, const char *path, int64_t length, void *elements, const int64_t *sizes,
              int64_t rank, ElementType type) {
  at(site, [&] { loadNpy({path, path + length}, {elements, {sizes, size_t(rank)}, type}); });
}

void toy_save(int64_t site, const char *path, int64_t length, void *elements, const int64_t *sizes,
              int64_t rank, ElementType type) {
  at(site, [&] { saveNpy({path, path + length}, {elements, {sizes, size_t(rank)}, type}); });
}

/// A pipe can be read only once, so its bytes wait here between two calls.
static thread_local std::string countedBytes;

int64_t toy_count_bytes(int64_t site, const char *path, int64_t length) {
  return at(site, [&] { return std::ssize(countedBytes = readBytes({path, path + length})); });
}

void toy_read(int64_t, const char *, int64_t, void *elements, const int64_t *, int64_t,
              ElementType type) {
  for (int64_t i = 0; unsigned char byte : std::exchange(countedBytes, {}))
    getInfo(type).store(byte, elements, i++);
}

int64_t toy_measure_npy(int64_t site, const char *path, int64_t length, const int64_t *axisAndSizes,
                        int64_t count) {
  return at(site, [&] {
    std::vector<int64_t> found = readNpyShape({path, path + length});
    checkNpyShape({path, path + length}, found, {axisAndSizes + 1, axisAndSizes + count});
    return found[*axisAndSizes];
  });
}

int64_t toy_reserve_tape(int64_t site, int64_t used, int64_t needed) {
  return at(site, [&] { return reserveTape(used, needed); });
}

void toy_fail_integer(int64_t site, const char *role, int64_t length, double number) {
  at(site, [&] { checkInteger({role, role + length}, number); });
}

void toy_fail_sizes(int64_t site, const char *message, int64_t length, const int64_t *sizes,
                    int64_t count) {
  at(site, [&] { failWithSizes({message, message + length}, {sizes, sizes + count}); });
}

void toy_fail_index(int64_t site, double index, int64_t size) {
  at(site, [&] { failIndex(index, size); });
}

void toy_fail_window(int64_t site, double start, int64_t length, int64_t size) {
  at(site, [&] { failWindow(start, length, size); });
}

void toy_fail_bound(int64_t site, double bound) {
  at(site, [&] { failBound(bound); });
}

void toy_fail_step(int64_t site, double step) {
  at(site, [&] { failStep(step); });
}

void toy_fail_seed(int64_t site, double seed) {
  at(site, [&] { failSeed(seed); });
}

void toy_fail_recursion(int64_t site) { at(site, failRecursion); }

void toy_check_interrupt(int64_t site) {
  if (shouldStop())
    throw SiteError{site, "interrupted"};
}

} // namespace toy::runtime
