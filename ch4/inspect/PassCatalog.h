// What --list-passes says of each pass, and what --passes must know to run them in any order.
#pragma once

#include "ch4/passes/PassManager.h"

#include "llvm/ADT/MapVector.h"

namespace toy {

/// A pass expects the IR that it would meet in the pipeline: every required pass before it has run,
/// or has nothing to do. A pass with no row in the catalog has these defaults.
struct PassInfo {
  enum Place : uint8_t {
    InOrder,
    /// It leaves IR of a new kind, which neither it nor an earlier pass can take.
    Converts,
    /// It can do without shapes, and so without `specialize`.
    OnGenericIR,
    Anywhere,
    /// Only its output says what the program does, so --check-passes starts from there.
    SettlesMeaning,
  };

  StringRef description;
  Place place = InOrder;
  /// For a required pass: false if it would have nothing to do. Null means always true.
  std::function<bool(Module &)> isNeeded;
};

using PassCatalog = llvm::MapVector<StringRef, PassInfo>;

/// Whether any function in the module holds an operation that `predicate` picks.
bool containsOp(Module &module, function_ref<bool(Operation &)> predicate);

void printPassList(ArrayRef<Pass> pipeline, const PassCatalog &catalog, raw_ostream &os);

/// The passes of `pipeline` that `names` asks for. Each throws if its input is not ready for it.
std::vector<Pass> selectPasses(ArrayRef<std::string> names, ArrayRef<Pass> pipeline,
                               const PassCatalog &catalog);

} // namespace toy
