// The fuzz target for .npy files, which it reads as `load` does: first the shape, then the data.
#include "common/runtime/Npy.h"

#include "common/runtime/Error.h"
#include "test/fuzz/readers/Target.h"

#include <sys/mman.h>
#include <unistd.h>

using namespace toy;

/// Returns the path of a file in memory that holds these bytes.
static std::string writeFile(const uint8_t *data, size_t size) {
  static const int File = memfd_create("input.npy", 0);
  if (ftruncate(File, 0) != 0 || pwrite(File, data, size, 0) != ssize_t(size))
    reportFinding("the input cannot be put in a file");
  return "/proc/self/fd/" + std::to_string(File);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  std::string path = writeFile(data, size);
  try {
    std::vector<int64_t> shape = runtime::readNpyShape(path);
    double count = 1;
    for (int64_t length : shape)
      count *= double(length);
    // The compiler refuses a shape that is larger than memory. Here there is less of it.
    if (count > 100'000)
      return 0;
    std::vector<double> elements(static_cast<size_t>(count));
    runtime::loadNpy(path, {elements.data(), shape});
    if (count > double(size))
      reportFinding("more elements were read than the file has bytes");
  } catch (const ProgramError &error) {
    if (!std::string_view(error.what()).starts_with("cannot load '" + path + "': it"))
      reportFinding(std::string("an error does not say what is wrong with the file: ") +
                    error.what());
  }
  return 0;
}
