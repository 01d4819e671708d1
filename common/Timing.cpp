// The table that --time prints.
#include "common/Timing.h"

#include "llvm/Support/Format.h"

namespace toy {

PhaseTimes::Milliseconds PhaseTimes::getTotal() const {
  return llvm::sum_of(llvm::make_second_range(rows), Milliseconds());
}

void PhaseTimes::print(raw_ostream &os) const {
  for (const auto &[name, time] : rows)
    os << llvm::format("%10.3f ms  ", time.count()) << name << "\n";
  os << llvm::format("%10.3f ms  total\n", getTotal().count());
}

} // namespace toy
