// Checks the arguments, passes them in slots, and takes over the buffers that come back.
#include "ch6/Entry.h"

#include "ch5/dialect/LoopTypes.h"
#include "ch6/codegen/Translator.h"
#include "common/runtime/Allocator.h"

namespace toy {

static std::vector<Shape> getShapes(ArrayRef<Type> types) {
  std::vector<Shape> shapes;
  for (Type type : types)
    shapes.emplace_back(isFloat(type) ? ArrayRef<int64_t>() : getShapeOf(type));
  return shapes;
}

Entry::Entry(Function function, NativeCompiler::Program program, Jit &jit)
    : signature{getShapes(function.getType().getInputs()),
                getShapes(function.getType().getResults())},
      sites(std::move(program.sites)), library(jit.link(program.objects)),
      entryPoint(reinterpret_cast<runtime::EntryPoint *>(library.lookup(EntryPointName))) {}

static LogicalResult checkArguments(ArrayRef<Tensor> arguments, ArrayRef<Shape> wanted,
                                    Diagnostics &diagnostics) {
  if (arguments.size() != wanted.size())
    return diagnostics.error({}, "the function takes " + countOf(wanted.size(), "tensor") +
                                     ", but this call passes " + Twine(arguments.size()));
  for (auto [argument, shape] : llvm::zip(arguments, wanted))
    if (argument.shape != shape)
      return diagnostics.error({}, "this passes shape " + formatShape(argument.shape) +
                                       " for a parameter of shape " + formatShape(shape));
  return success();
}

static runtime::Slot getSlot(const Tensor &tensor) {
  if (tensor.shape.empty())
    return {.scalar = tensor.scalar};
  return {.buffer =
              const_cast<double *>(tensor.buffer.get())}; // A public function only borrows it.
}

static Tensor takeResult(runtime::Slot slot, const Shape &shape, runtime::Ledger &ledger) {
  if (shape.empty())
    return {.scalar = slot.scalar};
  ledger.handOver(slot.buffer);
  return {.shape = shape, .buffer = std::shared_ptr<double>(slot.buffer, runtime::freeBuffer)};
}

std::optional<std::vector<Tensor>> Entry::call(ArrayRef<Tensor> arguments,
                                               Diagnostics &diagnostics) const {
  if (failed(checkArguments(arguments, signature.arguments, diagnostics)))
    return std::nullopt;
  std::vector<runtime::Slot> slots(signature.results.size());
  runtime::Ledger ledger;
  try {
    entryPoint(llvm::map_to_vector(arguments, getSlot).data(), slots.data());
  } catch (const runtime::SiteError &error) {
    diagnostics.error(sites[error.site], error.message);
    return std::nullopt;
  } catch (const Diagnostic &error) { // From an export that knows a better place than its site.
    diagnostics.error(error.loc, error.message);
    return std::nullopt;
  }

  std::vector<Tensor> results;
  for (auto [slot, shape] : llvm::zip(slots, signature.results))
    results.push_back(takeResult(slot, shape, ledger));
  assert(ledger.size() == 0 && "the compiled program leaks");
  return results;
}

} // namespace toy
