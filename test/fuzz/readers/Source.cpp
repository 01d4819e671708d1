// The fuzz target for Toy source: the lexer, the parser, the front end and every pass.
#include "test/fuzz/readers/Pipelines.h"
#include "test/fuzz/readers/Target.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  llvm::StringRef text(reinterpret_cast<const char *>(data), size);
  // The front end opens the file that a `load` names. That must not be a device, or far from here.
  if (text.contains("load") && (text.contains("\"/") || text.contains("../")))
    return -1;
  toy::tryPipelines(text, toy::InputKind::Source);
  return 0;
}
