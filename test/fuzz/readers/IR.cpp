// The fuzz target for IR text: the reader, the verifier, every pass and both interpreters.
#include "test/fuzz/readers/Pipelines.h"
#include "test/fuzz/readers/Target.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  toy::tryPipelines({reinterpret_cast<const char *>(data), size}, toy::InputKind::IR);
  return 0;
}
