// Passes the arguments in slots, and takes over the buffers that come back.
#include "ch6/Entry.h"

#include "ch5/dialect/LoopTypes.h"
#include "ch6/codegen/Translator.h"
#include "common/runtime/Allocator.h"

namespace toy {

static std::vector<Signature::Type> describe(ArrayRef<Type> types) {
  std::vector<Signature::Type> described;
  for (Type type : types)
    described.push_back(
        {Shape(isFloat(type) ? ArrayRef<int64_t>() : getShapeOf(type)), getElementType(type)});
  return described;
}

Entry::Entry(Function function, NativeCompiler::Program program, Jit &jit)
    : signature{describe(function.getType().getInputs()),
                describe(function.getType().getResults())},
      sites(std::move(program.sites)), library(jit.link(program.objects)),
      entryPoint(reinterpret_cast<runtime::EntryPoint *>(library.lookup(EntryPointName))) {}

static bool fits(const Tensor &tensor, const Signature::Type &type) {
  return llvm::equal(tensor.shape, type.shape, fitsSize) && tensor.type == type.elements;
}

static void addSlots(const Tensor &tensor, const Signature::Type &type,
                     std::vector<runtime::Slot> &slots) {
  // A public function only borrows a buffer.
  slots.push_back({.buffer = const_cast<void *>(tensor.buffer.get())});
  if (tensor.shape.empty())
    getInfo(tensor.type).store(tensor.scalar, &slots.back(), 0);
  for (auto [size, stated] : llvm::zip(tensor.shape, type.shape))
    if (stated == Dynamic)
      slots.push_back({.size = size});
}

static size_t countSlots(const Signature::Type &type) {
  return 1 + llvm::count(type.shape, Dynamic);
}

LogicalResult Entry::callWithSlots(const runtime::Slot *arguments, runtime::Slot *results,
                                   Diagnostics &diagnostics) const {
  auto report = [&](Location loc, StringRef message) {
    SmallVector<Location> calls;
    for (int64_t site : runtime::takeUnwoundCalls())
      calls.push_back(sites[site]);
    return diagnostics.errorAtRunTime(loc, message, calls);
  };
  runtime::takeUnwoundCalls(); // Any that an exception of another kind has left.
  runtime::Ledger ledger;
  try {
    launcher([&] { entryPoint(arguments, results); });
  } catch (const runtime::SiteError &error) {
    return report(sites[error.site], error.message);
  } catch (const Diagnostic &error) { // From an export that knows a better place than its site.
    return report(error.loc, error.message);
  }

  for (const Signature::Type &type : signature.results) {
    if (!type.shape.empty())
      ledger.handOver(results->buffer);
    results += countSlots(type);
  }
  assert(ledger.size() == 0 && "the compiled program leaks");
  return success();
}

static Tensor takeResult(ArrayRef<runtime::Slot> &slots, const Signature::Type &type) {
  runtime::Slot first = slots.consume_front();
  Tensor tensor{type.shape, type.elements};
  if (type.shape.empty()) {
    tensor.scalar = getInfo(type.elements).load(&first, 0);
    return tensor;
  }
  for (int64_t &size : tensor.shape)
    size = size == Dynamic ? slots.consume_front().size : size;
  tensor.buffer = std::shared_ptr<void>(first.buffer, runtime::freeBuffer);
  return tensor;
}

std::optional<std::vector<Tensor>> Entry::call(ArrayRef<Tensor> arguments,
                                               Diagnostics &diagnostics) const {
  assert(llvm::equal(arguments, signature.arguments, fits) && "it was compiled for other types");
  std::vector<runtime::Slot> inputs;
  for (auto [argument, type] : llvm::zip(arguments, signature.arguments))
    addSlots(argument, type, inputs);
  std::vector<runtime::Slot> outputs;
  for (const Signature::Type &type : signature.results)
    outputs.resize(outputs.size() + countSlots(type));
  if (failed(callWithSlots(inputs.data(), outputs.data(), diagnostics)))
    return std::nullopt;

  std::vector<Tensor> results;
  results.reserve(signature.results.size());
  for (ArrayRef<runtime::Slot> slots = outputs; const Signature::Type &type : signature.results)
    results.push_back(takeResult(slots, type));
  return results;
}

} // namespace toy
