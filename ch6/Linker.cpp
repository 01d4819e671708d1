// Puts the objects in a temporary directory, and runs the compiler on them.
#include "ch6/Linker.h"

#include "common/runtime/Error.h"
#include "common/runtime/Files.h"

#include "llvm/ADT/ScopeExit.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Process.h"
#include "llvm/Support/Program.h"
#include "llvm/Support/StringSaver.h"

// toyc carries the run-time library inside itself, so that it works wherever it is copied to.
asm(".pushsection .rodata\n"
    "RuntimeBegin: .incbin \"" TOY_RUNTIME_OBJECT "\"\n"
    "RuntimeEnd:\n"
    ".popsection");
// NOLINTNEXTLINE(modernize-avoid-c-arrays): only the assembler knows the size.
extern "C" [[gnu::visibility("hidden")]] const char RuntimeBegin[], RuntimeEnd[];

namespace toy {

namespace fs = llvm::sys::fs;

/// As for `make`, CXX may hold options too: `ccache g++ -O2`.
static std::vector<std::string> findCompiler() {
  std::string setting = llvm::sys::Process::GetEnv("CXX").value_or("");
  llvm::BumpPtrAllocator arena;
  llvm::StringSaver saver(arena);
  SmallVector<const char *> words;
  if (fs::can_execute(setting))
    words = {setting.c_str()};
  else
    llvm::cl::TokenizeGNUCommandLine(setting, saver, words);
  std::vector<std::string> command(words.begin(), words.end());
  if (command.empty())
    command = {TOY_LINK_COMPILER};

  llvm::ErrorOr<std::string> path = llvm::sys::findProgramByName(command.front());
  if (!path || !fs::can_execute(*path))
    fail("linking needs a C++ compiler, and '" + command.front() +
         "' was not found; install one, or name it in the environment variable CXX");
  command.front() = *path;
  return command;
}

static void runCompiler(ArrayRef<std::string> command) {
  std::string problem;
  int status = llvm::sys::ExecuteAndWait(command.front(), SmallVector<StringRef>(command),
                                         /*Env=*/std::nullopt, /*Redirects=*/{},
                                         /*SecondsToWait=*/0, /*MemoryLimit=*/0, &problem);
  if (status != 0)
    fail("linking with '" + command.front() +
         "' failed: " + (problem.empty() ? "exit status " + std::to_string(status) : problem));
}

void link(ArrayRef<std::string> objects, LinkOutput output, raw_ostream &os) {
  std::vector<std::string> command = findCompiler();
  llvm::SmallString<128> directory;
  if (std::error_code error = fs::createUniqueDirectory("toyc", directory))
    fail("cannot make a temporary directory to link in: " + error.message());
  auto removeDirectory = [&] { std::ignore = fs::remove_directories(directory); };
  runtime::OnSignal onSignal(removeDirectory);
  llvm::scope_exit cleanUp(removeDirectory);

  auto addObject = [&](std::string_view object) {
    command.push_back((directory + "/" + Twine(command.size()) + ".o").str());
    runtime::writeWholeFile(command.back(), {object});
  };
  llvm::for_each(objects, addObject);
  addObject({RuntimeBegin, RuntimeEnd});
  std::string linked = (directory + "/linked").str();
  command.insert(command.end(), {"-o", linked});
  if (output == LinkOutput::Executable)
    command.emplace_back("-pthread");
  else
    command.insert(command.end(), {"-r", "-nostdlib"});
  runCompiler(command);

  auto contents = llvm::MemoryBuffer::getFile(linked);
  if (!contents)
    fail("linking with '" + command.front() + "' left no file: " + contents.getError().message());
  os << (*contents)->getBuffer();
}

std::error_code makeExecutable(StringRef path) {
  llvm::ErrorOr<fs::perms> old = fs::getPermissions(path);
  if (!old || !fs::is_regular_file(path))
    return old.getError();
  return fs::setPermissions(path, *old | fs::perms((*old & fs::all_read) >> 2));
}

} // namespace toy
