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

static SourcePosition getPosition(int64_t row) {
  const Site &site = toy_sites[row];
  return {site.file, site.lineText ? site.lineText : std::string_view(), site.line, site.column};
}

static void printCalls(int64_t failure) {
  std::vector<int64_t> sites = takeUnwoundCalls();
  sites.insert(sites.begin(), failure);
  std::vector<int64_t> trail;
  for (int64_t site : sites)
    for (int64_t row = site; row >= 0; row = toy_sites[row].caller)
      trail.push_back(row);
  noteCalls(trail.size() - 1, describeRunningCall, [&](size_t i, const std::string &text) {
    std::fputs(formatMessage(getPosition(trail[i + 1]), "note", text).c_str(), stderr);
  });
}

static int runProgram(const char *name) {
  currentCall.threadCount = toy_thread_count > 0 ? toy_thread_count : countAvailableCores();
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
    report(getPosition(error.site), error.message);
    printCalls(error.site);
    return 1;
  } catch (const ProgramError &error) {
    return report({.file = name}, error.what());
  } catch (const std::bad_alloc &) {
    return report({.file = name}, "out of memory");
  }
}

int main(int, char **argv) {
  return runProcess([&] { return runProgram(argv[0]); });
}
