// The `main` of an executable. It does for the program what toyc does around the JIT.
#include "ch6/runtime/Exports.h"
#include "common/runtime/Error.h"
#include "common/runtime/Limits.h"
#include "common/runtime/RunOutput.h"

#include <cstdio>

using namespace toy;
using namespace toy::runtime;

// The compiler defines these, in ch6/codegen/EntryPoint.cpp.
// NOLINTBEGIN(readability-identifier-naming,modernize-avoid-c-arrays): these are C symbols.
extern "C" {
EntryPoint toy_entry;
extern const Site toy_sites[];
extern const int64_t toy_thread_count; // 0 means one for each core.
}
// NOLINTEND(readability-identifier-naming,modernize-avoid-c-arrays)

static int runProgram(const char *name) {
  RunOutput output;
  auto report = [&](const SourcePosition &position, std::string_view message) {
    output.abandon();
    std::fputs(formatMessage(position, "error", message).c_str(), stderr);
    return 1;
  };
  try {
    toy_entry(nullptr, nullptr);
    output.finish();
    return 0;
  } catch (const SiteError &error) {
    const Site &site = toy_sites[error.site];
    std::string_view lineText = site.lineText ? site.lineText : std::string_view();
    return report({site.file, lineText, site.line, site.column}, error.message);
  } catch (const ProgramError &error) {
    return report({.file = name}, error.what());
  } catch (const std::bad_alloc &) {
    return report({.file = name}, "out of memory");
  }
}

int main(int, char **argv) {
  setThreadCount(toy_thread_count > 0 ? toy_thread_count : countAvailableCores());
  return runProcess([&] { return runProgram(argv[0]); });
}
