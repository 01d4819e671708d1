// Compiles a Toy function from C, and calls it:  cc embed.c -ltoyc
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <toyc.h>

static toyc_runner *runner;

// Sees a step through its pauses, and stops at an error.
static void finish(toyc_status status) {
  for (; status == TOYC_PAUSED; status = toyc_resume(runner))
    fputs(toyc_get_text(runner, NULL), stdout);
  if (status == TOYC_FAILED) {
    fputs(toyc_get_text(runner, NULL), stderr);
    exit(1);
  }
}

int main(void) {
  const char *source = "def unit(x) { print(x); return x / sqrt(sum(x * x)); }";
  toyc_program *program;
  runner = toyc_create_runner();
  if (!runner)
    return 1;
  finish(toyc_create_program(runner, "cpu", 0, &program));
  finish(toyc_define(runner, program, "unit.toy", source, strlen(source)));

  int64_t shape[] = {2};
  toyc_type vector = {.element = TOYC_F64, .rank = 1, .shape = shape};
  toyc_request request = {.function = "unit", .arguments = &vector, .count = 1};
  toyc_entry *entry;
  finish(toyc_compile(runner, program, &request, &entry));

  double x[] = {3, 4};
  toyc_slot argument = {.elements = x};
  toyc_slot result;
  finish(toyc_call(runner, entry, &argument, &result));
  double *y = result.elements;
  printf("%g %g\n", y[0], y[1]);

  toyc_free(y);
  toyc_destroy_entry(runner, entry);
  toyc_destroy_program(runner, program);
  toyc_destroy_runner(runner);
  return 0;
}
