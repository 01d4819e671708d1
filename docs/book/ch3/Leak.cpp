// Measures what the storage of each struct type leaks in a bare arena, and in the uniquer.
#include "ch3/StructTypes.h"

#include "llvm/Support/Process.h"

#include <cmath>

using namespace toy;

static void literalInBareArena(Type field) {
  Arena arena;
  new (arena.Allocate<StructTypeStorage>()) StructTypeStorage(arena, {field, field});
}

static void namedInBareArena(Type field) {
  Arena arena;
  void *memory = arena.Allocate<NamedStructTypeStorage>();
  auto *storage = new (memory) NamedStructTypeStorage(arena, "Layer");
  storage->body = {{"w", "b"}, {field, field}, "~Layer"};
}

static void namedInUniquer(Type field) {
  StorageUniquer uniquer;
  auto *storage = uniquer.get<NamedStructTypeStorage>("Layer");
  storage->body = {{"w", "b"}, {field, field}, "~Layer"};
}

/// malloc keeps a few freed blocks at hand and counts them as used, so this takes an average.
static void report(StringRef name, void (*build)(Type)) {
  constexpr int Runs = 100'000;
  Context context;
  Type field = TensorType::getUnranked(context);
  auto before = double(llvm::sys::Process::GetMallocUsage());
  for (int i = 0; i < Runs; ++i)
    build(field);
  auto after = double(llvm::sys::Process::GetMallocUsage());
  llvm::outs() << name << ": " << std::lround((after - before) / Runs) << " bytes lost each time\n";
}

int main() {
  report("literal, in a bare arena", literalInBareArena);
  report("named, in a bare arena", namedInBareArena);
  report("named, in the uniquer", namedInUniquer);
}
