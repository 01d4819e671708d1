// The functions of toyc.h. Each runs on its runner's stack, and turns what it throws into a status.
#include "ch6/python/Program.h"
#include "ch6/python/Runner.h"
#include "common/runtime/Allocator.h"

#include <pthread.h>

using namespace toy;

// NOLINTBEGIN(readability-identifier-naming): toyc.h gives these names.
struct toyc_runner : Runner {};

struct toyc_program {
  std::shared_ptr<Program> program;
};

/// Each member needs those before it.
struct toyc_entry {
  std::shared_ptr<Program> program;
  Context context;
  std::optional<Entry> entry;
  std::vector<Shape> resultShapes;
  std::vector<toyc_type> results;
};
// NOLINTEND(readability-identifier-naming)

/// A loop of calls asks for the same buffers again, but the rest of the process needs memory too.
constexpr size_t SpareBytesBetweenCalls = size_t(128) << 20;

/// Calls run side by side. The compiler does one thing at a time.
static std::mutex compilerMutex;

static toyc_status useCompiler(Runner *runner, const Runner::Job &job) {
  return runner->start([&](raw_ostream &os) {
    std::scoped_lock lock(compilerMutex);
    return job(os);
  });
}

/// The child of a fork has only the thread that forked, so no other may be holding a lock.
static void lockAll() {
  compilerMutex.lock();
  Alarm::mutex.lock();
  runtime::getAllocatorMutex().lock();
}

static void unlockAll() {
  runtime::getAllocatorMutex().unlock();
  Alarm::mutex.unlock();
  compilerMutex.unlock();
}

static void startChild() {
  runtime::forgetThreadPool();
  Alarm::forgetAll();
  unlockAll();
}

[[gnu::constructor]] static void prepareForForks() {
  pthread_atfork(lockAll, unlockAll, startChild);
}

/// A process may exit while another of its threads is in a call. So the linker sends here whoever
/// registers a static object's destructor, LLVM included, and none is run.
// NOLINTNEXTLINE(bugprone-reserved-identifier,readability-identifier-naming)
extern "C" int __wrap___cxa_atexit(void (*)(void *), void *, void *) { return 0; }

toyc_runner *toyc_create_runner() {
  try {
    return new toyc_runner;
  } catch (const std::bad_alloc &) {
    return nullptr;
  }
}

void toyc_destroy_runner(toyc_runner *runner) { delete runner; }

const char *toyc_get_text(const toyc_runner *runner, size_t *length) {
  if (length)
    *length = runner->text.size();
  return runner->text.c_str();
}

toyc_status toyc_create_program(toyc_runner *runner, const char *target, int64_t threads,
                                toyc_program **program) {
  return useCompiler(runner, [&](raw_ostream &) {
    std::vector<std::string> options = {"--opt", std::string("--target=") + target};
    if (threads != 0)
      options.push_back("--threads=" + std::to_string(threads));
    *program = new toyc_program{std::make_shared<Program>(options)};
    return success();
  });
}

template <typename T> static void destroy(Runner *runner, T *object) {
  useCompiler(runner, [&](raw_ostream &) {
    delete object;
    return success();
  });
}

void toyc_destroy_program(toyc_runner *runner, toyc_program *program) { destroy(runner, program); }
void toyc_destroy_entry(toyc_runner *runner, toyc_entry *entry) { destroy(runner, entry); }

toyc_status toyc_define(toyc_runner *runner, toyc_program *program, const char *name,
                        const char *source, size_t length) {
  std::optional<StringRef> text = source ? std::optional(StringRef(source, length)) : std::nullopt;
  return useCompiler(runner,
                     [&](raw_ostream &os) { return program->program->define(name, text, os); });
}

toyc_status toyc_describe(toyc_runner *runner, toyc_program *program, const char *function) {
  return useCompiler(runner,
                     [&](raw_ostream &os) { return program->program->describe(function, os); });
}

static void listResults(toyc_entry &compiled, ArrayRef<Signature::Type> types) {
  compiled.resultShapes.reserve(types.size());
  for (const Signature::Type &type : types) {
    Shape &shape = compiled.resultShapes.emplace_back(type.shape);
    llvm::replace(shape, Dynamic, int64_t(TOYC_DYNAMIC));
    compiled.results.push_back({.element = type.elements == ElementType::F32 ? TOYC_F32 : TOYC_F64,
                                .rank = int32_t(shape.size()),
                                .shape = shape.data()});
  }
}

toyc_status toyc_compile(toyc_runner *runner, toyc_program *program, const toyc_request *request,
                         toyc_entry **entry) {
  return useCompiler(runner, [&](raw_ostream &os) {
    auto compiled = std::make_unique<toyc_entry>();
    compiled->program = program->program;
    compiled->entry = program->program->compile(*request, compiled->context, os);
    if (!compiled->entry)
      return failure();
    listResults(*compiled, compiled->entry->signature.results);
    *entry = compiled.release();
    return success();
  });
}

const toyc_type *toyc_get_results(const toyc_entry *entry, size_t *count) {
  *count = entry->results.size();
  return entry->results.data();
}

toyc_status toyc_emit(toyc_runner *runner, toyc_program *program, const toyc_request *request,
                      const char *kind) {
  return useCompiler(runner, [&](raw_ostream &os) {
    if (llvm::is_contained<StringRef>({"", "interp", "jit", "obj", "exe"}, kind))
      fail(std::string("-emit=") + kind + " gives no text");
    return program->program->show(*request, std::string("--emit=") + kind, os);
  });
}

toyc_status toyc_explore(toyc_runner *runner, toyc_program *program, const toyc_request *request,
                         const char *path) {
  return useCompiler(runner, [&](raw_ostream &os) {
    if (llvm::is_contained<StringRef>({"", "-"}, path))
      fail("the page needs the name of a file");
    return program->program->show(*request, std::string("--explore=") + path, os);
  });
}

static void report(Diagnostic error, const SourceManager &sources, raw_ostream &os) {
  if (!error.notes.empty())
    error.notes.pop_back(); // The outermost call is the root's, which nobody wrote.
  std::scoped_lock lock(compilerMutex);
  Diagnostics diagnostics(sources);
  diagnostics.error(error.loc, error.message).notes = error.notes;
  diagnostics.flush(os);
}

static LogicalResult call(Runner &runner, const toyc_entry &compiled, const toyc_slot *arguments,
                          toyc_slot *results, raw_ostream &os) {
  static_assert(sizeof(toyc_slot) == sizeof(runtime::Slot));
  const Chapter6 &compiler = *compiled.program->compiler;
  runtime::currentCall.threadCount = compiler.machine.threads;
  Diagnostics diagnostics(compiler.sources);
  LogicalResult result = runner.runPausing([&] {
    return compiled.entry->callWithSlots(reinterpret_cast<const runtime::Slot *>(arguments),
                                         reinterpret_cast<runtime::Slot *>(results), diagnostics);
  });
  runtime::releaseSpareBuffers(SpareBytesBetweenCalls);
  if (failed(result))
    report(diagnostics.getErrors().front(), compiler.sources, os);
  return result;
}

toyc_status toyc_call(toyc_runner *runner, const toyc_entry *entry, const toyc_slot *arguments,
                      toyc_slot *results) {
  // The job may outlast this frame, so it takes copies.
  return runner->start(
      [=](raw_ostream &os) { return call(*runner, *entry, arguments, results, os); });
}

toyc_status toyc_resume(toyc_runner *runner) { return runner->resume(); }
toyc_status toyc_cancel(toyc_runner *runner) { return runner->cancel(); }

void toyc_free(void *elements) {
  if (!elements)
    return;
  runtime::freeBuffer(elements);
  runtime::releaseSpareBuffers(SpareBytesBetweenCalls);
}
