// The table that --time prints.
#include "common/Timing.h"

#include "llvm/Support/Format.h"

namespace toy {

void PhaseTimes::add(StringRef name, Milliseconds time) {
  auto row = llvm::find_if(rows, [&](const auto &row) { return row.first == name; });
  if (row == rows.end())
    rows.emplace_back(name, time);
  else
    row->second += time;
}

void PhaseTimes::print(raw_ostream &os) const {
  Milliseconds total{};
  for (const auto &[name, time] : rows) {
    os << llvm::format("%10.3f ms  ", time.count()) << name << "\n";
    total += time;
  }
  os << llvm::format("%10.3f ms  total\n", total.count());
}

} // namespace toy
