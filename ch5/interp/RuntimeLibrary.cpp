// One row for each name in RuntimeCalls.h.
#include "ch5/dialect/RuntimeCalls.h"
#include "ch5/interp/LoopHandlers.h"
#include "common/runtime/Checks.h"

namespace toy {

const llvm::StringMap<RuntimeFunction> &getRuntimeLibrary() {
  using A = const RuntimeArguments &;
  static const llvm::StringMap<RuntimeFunction> Functions = {
      {calls::PrintText, [](A a) { a.effects.printText(a.text); }},
      {calls::PrintScalar, [](A a) { a.effects.printTensor(a.elements, {}); }},
      {calls::PrintTensor, [](A a) { a.effects.printTensor(a.elements, a.shape); }},
      {calls::EndPrint, [](A a) { a.effects.endPrint(); }},
      {calls::PrintConverted, [](A a) { a.effects.printConverted(a.text, a.elements); }},
      {calls::EndPrintf, [](A a) { a.effects.endPrintf(); }},
      {calls::Load, [](A a) { a.effects.load(a.text, a.elements, a.shape); }},
      {calls::Save, [](A a) { a.effects.save(a.text, a.elements, a.shape); }},
      {calls::FailIndex, [](A a) { runtime::failIndex(a.elements[0], a.integers[0]); }},
      {calls::FailWindow,
       [](A a) { runtime::failWindow(a.elements[0], a.integers[0], a.integers[1]); }},
      {calls::FailBound, [](A a) { runtime::failBound(a.elements[0]); }},
      {calls::FailStep, [](A a) { runtime::failStep(a.elements[0]); }},
      {calls::FailSeed, [](A a) { runtime::failSeed(a.elements[0]); }},
      {calls::FailRecursion, [](A) { runtime::failRecursion(); }},
  };
  return Functions;
}

} // namespace toy
