// One row for each name in RuntimeCalls.h.
#include "ch5/interp/RuntimeLibrary.h"

#include "ch5/dialect/RuntimeCalls.h"
#include "common/runtime/Checks.h"
#include "common/runtime/Npy.h"
#include "common/runtime/Print.h"

namespace toy {

const llvm::StringMap<RuntimeFunction> &getRuntimeLibrary() {
  using A = const RuntimeArguments &;
  static const llvm::StringMap<RuntimeFunction> Functions = {
      {calls::PrintText, [](A a) { runtime::printText(a.text); }},
      {calls::PrintScalar, [](A a) { runtime::printTensor(a.elements.data(), {}); }},
      {calls::PrintTensor, [](A a) { runtime::printTensor(a.elements.data(), a.shape); }},
      {calls::EndPrint, [](A) { runtime::endPrint(); }},
      {calls::Load, [](A a) { runtime::loadNpy(a.text, a.elements.data(), a.shape); }},
      {calls::Save, [](A a) { runtime::saveNpy(a.text, a.elements.data(), a.shape); }},
      {calls::FailIndex, [](A a) { runtime::failIndex(a.elements[0], a.integers[0]); }},
      {calls::FailWindow,
       [](A a) { runtime::failWindow(a.elements[0], a.integers[0], a.integers[1]); }},
      {calls::FailBound, [](A a) { runtime::failBound(a.elements[0]); }},
      {calls::FailSeed, [](A a) { runtime::failSeed(a.elements[0]); }},
      {calls::FailRecursion, [](A) { runtime::failRecursion(); }},
  };
  return Functions;
}

} // namespace toy
