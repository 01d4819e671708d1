// The C interface of libtoyc.so: compile a Toy function for the types of its arguments, and call
// it. docs/python.md has an example. Nothing here throws, calls back, prints or handles a signal.
#pragma once

// NOLINTBEGIN(modernize-*,readability-identifier-naming,performance-enum-size): this is C.
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef enum toyc_status {
  TOYC_DONE,
  TOYC_FAILED, // The runner's text has the diagnostics.
  TOYC_PAUSED, // The runner's text has what was printed, if anything. Resume it, or cancel it.
} toyc_status;

//===--- Runners ---===//

/// Does one thing at a time, on a large stack of its own. Threads that work at once need one each.
typedef struct toyc_runner toyc_runner;

/// Null if there is no memory for the stack.
toyc_runner *toyc_create_runner(void);
void toyc_destroy_runner(toyc_runner *runner);

/// What the runner's latest step has to say, until its next. A NUL follows it.
const char *toyc_get_text(const toyc_runner *runner, size_t *length);

//===--- Programs ---===//

/// Definitions, and the compiler for them. Any thread may use it.
typedef struct toyc_program toyc_program;

/// `target` is as for --target. With 0 threads, there is one for each core.
toyc_status toyc_create_program(toyc_runner *runner, const char *target, int64_t threads,
                                toyc_program **program);
void toyc_destroy_program(toyc_runner *runner, toyc_program *program);

/// Checks the definitions in `source`, or with none in the file `name`. All of them then replace
/// any of the same names, or none does. The text is JSON: {"functions", "imported", "warnings"}.
toyc_status toyc_define(toyc_runner *runner, toyc_program *program, const char *name,
                        const char *source, size_t length);

/// The text is JSON: {"parameters", "result"}. Each of these has its "name" and, if it is a struct,
/// its "fields". A parameter that "decidesShape" is one to make static.
toyc_status toyc_describe(toyc_runner *runner, toyc_program *program, const char *function);

//===--- Entries ---===//

typedef enum toyc_element { TOYC_F64, TOYC_F32 } toyc_element;

/// A size that is known only when the code runs.
#define TOYC_DYNAMIC (-1)

/// Of one tensor. A struct counts as its tensors, one after another.
typedef struct toyc_type {
  int32_t element; // A toyc_element.
  int32_t rank;
  const int64_t *shape;
  const double *constant; // If not null, this static scalar is compiled in, and has no slot.
} toyc_type;

/// A function, and the types of its arguments.
typedef struct toyc_request {
  const char *function;
  const toyc_type *arguments;
  size_t count;
} toyc_request;

/// Compiled code. Any threads may call it at once. It may outlive its program.
typedef struct toyc_entry toyc_entry;

toyc_status toyc_compile(toyc_runner *runner, toyc_program *program, const toyc_request *request,
                         toyc_entry **entry);
void toyc_destroy_entry(toyc_runner *runner, toyc_entry *entry);
const toyc_type *toyc_get_results(const toyc_entry *entry, size_t *count);

/// The text is what -emit=`kind` gives.
toyc_status toyc_emit(toyc_runner *runner, toyc_program *program, const toyc_request *request,
                      const char *kind);
/// Writes the page of --explore, even for a function with an error.
toyc_status toyc_explore(toyc_runner *runner, toyc_program *program, const toyc_request *request,
                         const char *path);

//===--- Calls ---===//

/// A scalar takes one slot. Any other tensor takes one for its elements, in row-major order, and
/// then one for each dynamic size.
typedef union toyc_slot {
  double f64;
  float f32;
  void *elements;
  int64_t size;
} toyc_slot;

/// Only reads the arguments. It pauses at each print, and about every 50 ms. The results are
/// written only if it is done, and their elements are then the caller's.
toyc_status toyc_call(toyc_runner *runner, const toyc_entry *entry, const toyc_slot *arguments,
                      toyc_slot *results);
/// These two belong on the thread that started the call.
toyc_status toyc_resume(toyc_runner *runner);
/// Ends a paused call as an error would, unless it gets done first.
toyc_status toyc_cancel(toyc_runner *runner);

/// For the elements of a result. They may outlive all else.
void toyc_free(void *elements);

#ifdef __cplusplus
}
#endif
// NOLINTEND(modernize-*,readability-identifier-naming,performance-enum-size)
