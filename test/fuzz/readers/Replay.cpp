// Stands in for libFuzzer in any other build: runs a target once on each file that is named.
#include "common/runtime/Process.h"
#include "test/fuzz/readers/Target.h"

#include <fstream>
#include <iostream>
#include <iterator>
#include <span>
#include <vector>

int main(int argc, char **argv) {
  return toy::runtime::runProcess([&] {
    for (const char *path : std::span(argv, argc).subspan(1)) {
      std::cerr << path << "\n";
      std::ifstream file(path, std::ios::binary);
      if (!file)
        return 1;
      std::vector<uint8_t> bytes(std::istreambuf_iterator<char>(file), {});
      LLVMFuzzerTestOneInput(bytes.data(), bytes.size());
    }
    return argc > 1 ? 0 : 1;
  });
}
