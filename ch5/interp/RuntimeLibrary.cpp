// One row for each name in RuntimeCalls.h.
#include "ch5/dialect/RuntimeCalls.h"
#include "ch5/interp/LoopHandlers.h"
#include "common/runtime/Allocator.h"
#include "common/runtime/Checks.h"

namespace toy {

static void load(RuntimeArguments &a) {
  a.effects.load(a.text, a.elements, a.shape);
  for (double &element : a.elements)
    element = getInfo(a.type).round(element);
}

/// A pipe can be read only once, so its bytes wait here between two calls.
static thread_local std::string countedBytes;

static void read(RuntimeArguments &a) {
  llvm::copy(StringRef(countedBytes).bytes(), a.elements.begin());
  countedBytes = std::string();
}

/// The interpreter takes its memory from elsewhere, so it gives the reserve back.
static void reserveTape(RuntimeArguments &a) {
  a.result = runtime::reserveTape(a.integers[0], a.integers[1]);
  runtime::releaseSpareBuffers();
}

const llvm::StringMap<RuntimeFunction> &getRuntimeLibrary() {
  using A = RuntimeArguments &;
  static const llvm::StringMap<RuntimeFunction> Functions = {
      {calls::PrintText, [](A a) { a.effects.printText(a.text); }},
      {calls::PrintScalar, [](A a) { a.effects.printTensor(a.elements, {}); }},
      {calls::PrintTensor, [](A a) { a.effects.printTensor(a.elements, a.shape); }},
      {calls::EndPrint, [](A a) { a.effects.endPrint(); }},
      {calls::PrintConverted, [](A a) { a.effects.printConverted(a.text, a.elements); }},
      {calls::EndPrintf, [](A a) { a.effects.endPrintf(); }},
      {calls::Load, load},
      {calls::Read, read},
      {calls::ReserveTape, reserveTape},
      {calls::CountBytes,
       [](A a) { a.result = std::ssize(countedBytes = a.effects.read(a.text)); }},
      {calls::MeasureNpy,
       [](A a) {
         a.result = a.effects.measure(a.text, ArrayRef(a.integers).drop_front())[a.integers[0]];
       }},
      {calls::Save, [](A a) { a.effects.save(a.text, a.elements, a.shape, a.type); }},
      {calls::FailIndex, [](A a) { runtime::failIndex(a.elements[0], a.integers[0]); }},
      {calls::FailWindow,
       [](A a) { runtime::failWindow(a.elements[0], a.integers[0], a.integers[1]); }},
      {calls::FailBound, [](A a) { runtime::failBound(a.elements[0]); }},
      {calls::FailInteger, [](A a) { runtime::checkInteger(a.text, a.elements[0]); }},
      {calls::FailSizes, [](A a) { runtime::failWithSizes(a.text, a.integers); }},
      {calls::FailStep, [](A a) { runtime::failStep(a.elements[0]); }},
      {calls::FailSeed, [](A a) { runtime::failSeed(a.elements[0]); }},
      {calls::FailRecursion, [](A) { runtime::failRecursion(); }},
  };
  return Functions;
}

} // namespace toy
