// The run-time library as compiled code sees it: C functions. Like the library, it needs no LLVM.
//
// A function that can fail takes a site first: the number that the compiler gave to the place of
// the call. It fails by throwing, straight through the compiled frames, to whoever started them.
#pragma once

#include "common/runtime/Error.h"
#include "common/runtime/Threads.h"

#include <string>
#include <vector>

namespace toy::runtime {

struct SiteError {
  int64_t site;
  std::string message;
};

/// The sites of the calls that this thread's latest error has unwound, the innermost first.
std::vector<int64_t> takeUnwoundCalls();

/// Runs `body`, and puts the site on any error.
template <typename Body> auto at(int64_t site, Body body) {
  try {
    return body();
  } catch (const ProgramError &error) {
    throw SiteError{site, error.what()};
  }
}

/// An executable has a table of these, since it has no source to look a site up in.
struct Site {
  const char *file;
  const char *lineText;
  int64_t line;
  int64_t column;
  int64_t caller; // The row of the inlined call that it stands in, or -1.
};

/// An argument or a result of the function that compiled code starts in. A buffer is
/// followed by the sizes of its `?` axes.
union Slot {
  double scalar; // Or a narrower number, at its start.
  void *buffer;
  int64_t size;
};
using EntryPoint = void(const Slot *arguments, Slot *results);

// NOLINTBEGIN(readability-identifier-naming): these are C symbols.
extern "C" {
void *toy_allocate(int64_t site, int64_t bytes);
void toy_free(void *buffer);
void toy_parallel_for(Task task, void *context, int64_t count);
void toy_note_call(int64_t site);

// The functions that loop-level IR declares. Text is a pointer and a length, and a buffer of any
// shape is its elements, its sizes, its rank and its element type. Only f64s are printed.
void toy_print_text(int64_t site, const char *text, int64_t length);
void toy_print_scalar(int64_t site, double value);
void toy_print_tensor(int64_t site, double *elements, const int64_t *sizes, int64_t rank,
                      ElementType);
void toy_end_print(int64_t site);
void toy_print_converted(int64_t site, const char *conversion, int64_t length, double *elements,
                         const int64_t *sizes, int64_t rank, ElementType);
void toy_end_printf(int64_t site);
void toy_load(int64_t site, const char *path, int64_t length, void *elements, const int64_t *sizes,
              int64_t rank, ElementType type);
void toy_save(int64_t site, const char *path, int64_t length, void *elements, const int64_t *sizes,
              int64_t rank, ElementType type);
void toy_read(int64_t site, const char *path, int64_t length, void *elements, const int64_t *sizes,
              int64_t rank, ElementType type);
int64_t toy_count_bytes(int64_t site, const char *path, int64_t length);
int64_t toy_measure_npy(int64_t site, const char *path, int64_t length, const int64_t *axisAndSizes,
                        int64_t count);
int64_t toy_reserve_tape(int64_t site, int64_t used, int64_t needed);
void toy_fail_integer(int64_t site, const char *role, int64_t length, double number);
void toy_fail_sizes(int64_t site, const char *message, int64_t length, const int64_t *sizes,
                    int64_t count);
void toy_fail_index(int64_t site, double index, int64_t size);
void toy_fail_window(int64_t site, double start, int64_t length, int64_t size);
void toy_fail_bound(int64_t site, double bound);
void toy_fail_step(int64_t site, double step);
void toy_fail_seed(int64_t site, double seed);
void toy_fail_recursion(int64_t site);

// For code that has found `toy_is_interrupted` set. It returns if the flag was for another call.
void toy_check_interrupt(int64_t site);
}
// NOLINTEND(readability-identifier-naming)

} // namespace toy::runtime
