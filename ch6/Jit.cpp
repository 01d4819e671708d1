// Here ORC is a linker: it maps objects into memory, and resolves their symbols against each other,
// the run-time library, and the C library of this process.
#include "ch6/Jit.h"

#include "ch6/runtime/Exports.h"

#include "llvm/ExecutionEngine/Orc/AbsoluteSymbols.h"
#include "llvm/ExecutionEngine/Orc/Debugging/DebuggerSupport.h"
#include "llvm/ExecutionEngine/Orc/LLJIT.h"

#include <unwind.h>

namespace toy {

namespace orc = llvm::orc;

// Compiled code unwinds as C++ does. A static toyc has these two, but does not export them.
// NOLINTNEXTLINE(bugprone-reserved-identifier,readability-identifier-naming)
extern "C" void __gxx_personality_v0();

static void check(llvm::Error error) {
  if (error)
    fail("the JIT failed: " + llvm::toString(std::move(error)));
}

template <typename T> static T check(llvm::Expected<T> result) {
  check(result.takeError());
  return std::forward<T>(*result);
}

std::vector<Export> getRuntimeExports() {
#define EXPORT(name)                                                                               \
  {                                                                                                \
    #name, &runtime::name                                                                          \
  }
  return {EXPORT(toy_allocate),
          EXPORT(toy_free),
          EXPORT(toy_parallel_for),
          EXPORT(toy_print_text),
          EXPORT(toy_print_scalar),
          EXPORT(toy_print_tensor),
          EXPORT(toy_end_print),
          EXPORT(toy_load),
          EXPORT(toy_save),
          EXPORT(toy_fail_index),
          EXPORT(toy_fail_window),
          EXPORT(toy_fail_bound),
          EXPORT(toy_fail_seed),
          EXPORT(toy_fail_recursion),
          EXPORT(toy_is_interrupted),
          EXPORT(toy_check_interrupt),
          EXPORT(toy_fail_step),
          EXPORT(toy_print_converted),
          EXPORT(toy_end_printf),
          EXPORT(toy_read),
          EXPORT(toy_reserve_tape),
          EXPORT(toy_count_bytes),
          EXPORT(toy_measure_npy),
          EXPORT(toy_fail_integer),
          EXPORT(toy_fail_sizes),
          EXPORT(toy_note_call),
          {"__gxx_personality_v0", &__gxx_personality_v0},
          {"_Unwind_Resume", &_Unwind_Resume}};
#undef EXPORT
}

Jit::Jit(ArrayRef<Export> exports, bool tellsDebugger) {
  jit = check(orc::LLJITBuilder().create());
  if (tellsDebugger)
    check(orc::enableDebuggerSupport(*jit));
  orc::SymbolMap symbols;
  for (const Export &entry : exports)
    symbols[jit->mangleAndIntern(entry.name)] = {orc::ExecutorAddr::fromPtr(entry.address),
                                                 llvm::JITSymbolFlags::Exported};
  check(jit->getMainJITDylib().define(orc::absoluteSymbols(std::move(symbols))));
}

Jit::~Jit() = default;

Jit::Library Jit::link(ArrayRef<std::string> objects) {
  orc::ExecutionSession &session = jit->getExecutionSession();
  Library library;
  library.dylib = {&check(jit->createJITDylib("library " + std::to_string(++libraryCount))),
                   [&session](orc::JITDylib *dylib) {
                     llvm::cantFail(session.removeJITDylib(*dylib));
                     session.getSymbolStringPool()->clearDeadEntries();
                   }};
  library.dylib->addToLinkOrder(jit->getMainJITDylib());
  for (const std::string &object : objects)
    check(jit->addObjectFile(*library.dylib, llvm::MemoryBuffer::getMemBufferCopy(object)));
  return library;
}

void *Jit::Library::lookup(StringRef name) const {
  return check(dylib->getExecutionSession().lookup({dylib.get()}, name))
      .getAddress()
      .toPtr<void *>();
}

} // namespace toy
