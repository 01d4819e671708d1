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

PhaseTimes::Milliseconds PhaseTimes::get(StringRef name) const {
  auto row = llvm::find_if(rows, [&](const auto &row) { return row.first == name; });
  return row == rows.end() ? Milliseconds() : row->second;
}

PhaseTimes::Milliseconds PhaseTimes::getTotal() const {
  return llvm::sum_of(llvm::make_second_range(rows), Milliseconds());
}

void PhaseTimes::print(raw_ostream &os) const {
  for (const auto &[name, time] : rows)
    os << llvm::format("%10.3f ms  ", time.count()) << name << "\n";
  os << llvm::format("%10.3f ms  total\n", getTotal().count());
}

} // namespace toy
