// Here ORC is a linker: it maps objects into memory, and resolves their symbols against each other,
// the run-time library, and the C library of this process.
#include "ch6/Jit.h"

#include "ch6/codegen/EntryPoint.h"

#include "llvm/ExecutionEngine/Orc/AbsoluteSymbols.h"
#include "llvm/ExecutionEngine/Orc/Debugging/DebuggerSupport.h"
#include "llvm/ExecutionEngine/Orc/LLJIT.h"

namespace toy {

namespace orc = llvm::orc;

struct Jit::Session {
  std::unique_ptr<orc::LLJIT> jit;
  orc::ResourceTrackerSP loaded;
};

static void check(llvm::Error error) {
  if (error)
    fail("the JIT failed: " + llvm::toString(std::move(error)));
}

template <typename T> static T check(llvm::Expected<T> result) {
  check(result.takeError());
  return std::move(*result);
}

std::vector<Export> getRuntimeExports() {
#define EXPORT(name)                                                                               \
  {                                                                                                \
    #name, &runtime::name                                                                          \
  }
  return {EXPORT(toy_allocate),      EXPORT(toy_free),           EXPORT(toy_parallel_for),
          EXPORT(toy_print_text),    EXPORT(toy_print_scalar),   EXPORT(toy_print_tensor),
          EXPORT(toy_end_print),     EXPORT(toy_load),           EXPORT(toy_save),
          EXPORT(toy_fail_index),    EXPORT(toy_fail_window),    EXPORT(toy_fail_bound),
          EXPORT(toy_fail_seed),     EXPORT(toy_fail_recursion), EXPORT(toy_is_interrupted),
          EXPORT(toy_fail_interrupt)};
#undef EXPORT
}

Jit::Jit(ArrayRef<Export> exports, bool tellsDebugger) : session(std::make_unique<Session>()) {
  session->jit = check(orc::LLJITBuilder().create());
  if (tellsDebugger)
    check(orc::enableDebuggerSupport(*session->jit));
  orc::SymbolMap symbols;
  for (const Export &entry : exports)
    symbols[session->jit->mangleAndIntern(entry.name)] = {orc::ExecutorAddr::fromPtr(entry.address),
                                                          llvm::JITSymbolFlags::Exported};
  check(session->jit->getMainJITDylib().define(orc::absoluteSymbols(std::move(symbols))));
}

Jit::~Jit() = default;

void Jit::load(ArrayRef<std::string> objects) {
  if (session->loaded)
    check(session->loaded->remove());
  session->jit->getExecutionSession().getSymbolStringPool()->clearDeadEntries();
  session->loaded = session->jit->getMainJITDylib().createResourceTracker();
  for (const std::string &object : objects)
    check(
        session->jit->addObjectFile(session->loaded, llvm::MemoryBuffer::getMemBufferCopy(object)));
}

void *Jit::lookup(StringRef name) { return check(session->jit->lookup(name)).toPtr<void *>(); }

LogicalResult Jit::run(const NativeCompiler::Program &program, Diagnostics &diagnostics,
                       PhaseTimes &times, const runtime::Slot *arguments, runtime::Slot *results) {
  auto *entry = times.measure("link", [&] {
    load(program.objects);
    return reinterpret_cast<runtime::EntryPoint *>(lookup(EntryPointName));
  });
  try {
    times.measure("run", [&] { entry(arguments, results); });
    return success();
  } catch (const runtime::SiteError &error) {
    return diagnostics.error(program.sites[error.site], error.message);
  } catch (const Diagnostic &error) { // From an export that knows a better place than its site.
    return diagnostics.error(error.loc, error.message);
  }
}

} // namespace toy
