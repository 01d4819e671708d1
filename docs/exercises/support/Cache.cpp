// Wraps the interpreter's handlers of loads and stores.
#include "docs/exercises/support/Cache.h"

#include "ch5/dialect/LoopOps.h"
#include "ch5/interp/LoopHandlers.h"

namespace toy {

constexpr int64_t ElementsInLine = 8;

void Cache::watch(Handlers &handlers) {
  for (const OpDefinition *load : {&memref::Load, &vector::Load})
    handlers[load] = [this, run = handlers[load]](Execution &e) {
      access(e, LoadOp::Buffer, e.getOp().getResult().getType());
      run(e);
    };
  for (const OpDefinition *store : {&memref::Store, &vector::Store})
    handlers[store] = [this, run = handlers[store]](Execution &e) {
      access(e, StoreOp::Buffer, e.getOp().getOperand(StoreOp::Element).getType());
      run(e);
    };
}

/// The indices are the operands after `buffer`.
void Cache::access(Execution &execution, unsigned buffer, Type moved) {
  const RuntimeValue &memory = execution[buffer];
  int64_t first = 0;
  for (unsigned index = buffer + 1; int64_t size : getBufferShape(memory))
    first = first * size + execution[index++].integer;
  int64_t last = first + getLanes(moved) - 1;
  ++accesses;
  for (int64_t line = first / ElementsInLine; line <= last / ElementsInLine; ++line)
    touch({memory.object.get(), line});
  seen.try_emplace(memory.object.get(), memory);
}

void Cache::touch(Line line) {
  auto found = llvm::find_if(
      lines, [&](Line held) { return held.buffer == line.buffer && held.number == line.number; });
  if (found == lines.end()) {
    ++misses;
    if (std::ssize(lines) == capacity)
      lines.pop_back();
  } else {
    lines.erase(found);
  }
  lines.insert(lines.begin(), line);
}

} // namespace toy
