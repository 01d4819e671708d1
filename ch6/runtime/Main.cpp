// The `main` of an executable. It does for the program what toyc does around the JIT.
#include "ch6/runtime/Exports.h"
#include "common/runtime/Error.h"
#include "common/runtime/Print.h"

#include <csignal>
#include <cstdio>
#include <system_error>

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

static void checkOutput(bool isWritten) {
  if (!isWritten)
    fail("cannot write to standard output: " + std::generic_category().message(errno));
}

static int report(const SourcePosition &position, std::string_view message) {
  std::fflush(stdout);
  std::fputs(formatMessage(position, "error", message).c_str(), stderr);
  return 1;
}

static int runProgram(const char *name) {
  ScopedOutput output([](std::string_view text) {
    checkOutput(std::fwrite(text.data(), 1, text.size(), stdout) == text.size());
  });
  try {
    toy_entry(nullptr, nullptr);
    checkOutput(std::fflush(stdout) == 0);
    return 0;
  } catch (const SiteError &error) {
    const Site &site = toy_sites[error.site];
    return report({site.file, site.lineText, site.line, site.column}, error.message);
  } catch (const ProgramError &error) {
    return report({.file = name}, error.what());
  } catch (const std::bad_alloc &) {
    return report({.file = name}, "out of memory");
  }
}

int main(int, char **argv) {
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);
  setThreadCount(toy_thread_count > 0 ? toy_thread_count : countAvailableCores());
  return runWithLargeStack([&] { return runProgram(argv[0]); });
}
