// What libFuzzer asks of a fuzz target, and what the targets here share.
#pragma once

#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <string>

/// Returns 0, or -1 to keep the input out of the corpus.
// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer chose the name.
extern "C" int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

namespace toy {

/// To libFuzzer, a finding is a crash.
[[noreturn]] inline void reportFinding(const std::string &what) {
  std::fprintf(stderr, "finding: %s\n", what.c_str());
  std::abort();
}

} // namespace toy
