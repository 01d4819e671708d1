// Here ORC is a linker: it maps objects into memory, and resolves their symbols against each other,
// the run-time library, and the C library of this process.
#include "ch6/Jit.h"

#include "ch6/runtime/Exports.h"

#include "llvm/ExecutionEngine/Orc/AbsoluteSymbols.h"
#include "llvm/ExecutionEngine/Orc/LLJIT.h"

namespace toy {

namespace orc = llvm::orc;

struct Jit::Session {
  std::unique_ptr<orc::LLJIT> jit;
};

static void check(llvm::Error error) {
  if (error)
    fail("the JIT failed: " + llvm::toString(std::move(error)));
}

template <typename T> static T check(llvm::Expected<T> result) {
  check(result.takeError());
  return std::move(*result);
}

Jit::Jit() : session(std::make_unique<Session>()) {
  session->jit = check(orc::LLJITBuilder().create());
#define EXPORT(name) define(#name, reinterpret_cast<void *>(&runtime::name))
  EXPORT(toy_allocate);
  EXPORT(toy_free);
  EXPORT(toy_parallel_for);
  EXPORT(toy_print_text);
  EXPORT(toy_print_scalar);
  EXPORT(toy_print_tensor);
  EXPORT(toy_end_print);
  EXPORT(toy_load);
  EXPORT(toy_save);
  EXPORT(toy_fail_index);
  EXPORT(toy_fail_window);
  EXPORT(toy_fail_bound);
  EXPORT(toy_fail_seed);
  EXPORT(toy_fail_recursion);
#undef EXPORT
}

Jit::~Jit() = default;

void Jit::define(StringRef name, void *address) {
  orc::LLJIT &jit = *session->jit;
  orc::ExecutorSymbolDef symbol(orc::ExecutorAddr::fromPtr(address),
                                llvm::JITSymbolFlags::Exported);
  check(jit.getMainJITDylib().define(orc::absoluteSymbols({{jit.mangleAndIntern(name), symbol}})));
}

LogicalResult Jit::run(const NativeCompiler::Program &program, StringRef entry,
                       Diagnostics &diagnostics, PhaseTimes &times) {
  orc::LLJIT &jit = *session->jit;
  orc::ResourceTrackerSP tracker = jit.getMainJITDylib().createResourceTracker();
  llvm::scope_exit unload([&] { llvm::consumeError(tracker->remove()); });
  auto *function = times.measure("link", [&] {
    for (const std::string &object : program.objects)
      check(jit.addObjectFile(tracker, llvm::MemoryBuffer::getMemBufferCopy(object)));
    return check(jit.lookup(entry)).toPtr<void()>();
  });
  try {
    times.measure("run", function);
    return success();
  } catch (const runtime::SiteError &error) {
    return diagnostics.error(program.sites[error.site], error.message);
  }
}

} // namespace toy
