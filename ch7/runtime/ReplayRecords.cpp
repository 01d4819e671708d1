// The host's half of the record buffer.
#include "ch5/dialect/RuntimeCalls.h"
#include "ch7/runtime/GpuRuntime.h"
#include "common/runtime/Checks.h"
#include "common/runtime/Print.h"

#include <bit>

namespace toy {
namespace {

struct Record {
  bool isFailure() const { return StringRef(call->callee).starts_with(calls::FailPrefix); }
  double getNumber(size_t i) const { return std::bit_cast<double>(operands[i]); }
  int64_t getIndex(size_t i) const { return int64_t(operands[i]); }

  uint64_t thread;
  const DeviceCall *call;
  ArrayRef<uint64_t> operands;
};

} // namespace

static void replayPrint(const Record &record) {
  if (record.call->callee == calls::PrintText)
    return runtime::printText(record.call->text);
  if (record.call->callee == calls::EndPrint)
    return runtime::endPrint();
  auto elements = llvm::map_to_vector(record.operands,
                                      [](uint64_t word) { return std::bit_cast<double>(word); });
  runtime::printTensor(elements.data(), record.call->shape);
}

static void replayFailure(const Record &record) {
  StringRef callee = record.call->callee;
  try {
    if (callee == calls::FailIndex)
      runtime::failIndex(record.getNumber(0), record.getIndex(1));
    if (callee == calls::FailWindow)
      runtime::failWindow(record.getNumber(0), record.getIndex(1), record.getIndex(2));
    if (callee == calls::FailBound)
      runtime::failBound(record.getNumber(0));
    runtime::failSeed(record.getNumber(0));
  } catch (const ProgramError &error) {
    throw Diagnostic{record.call->loc, error.what()};
  }
}

void replayRecords(ArrayRef<uint64_t> words, ArrayRef<DeviceCall> calls) {
  std::vector<Record> records;
  while (!words.empty()) {
    const DeviceCall &call = calls[words[1]];
    records.push_back({words[0], &call, words.slice(2, call.operandWords)});
    words = words.drop_front(2 + call.operandWords);
  }
  // One print is several records, and other threads' may lie between them.
  llvm::stable_sort(records, [](const Record &a, const Record &b) {
    return std::pair(a.isFailure(), a.thread) < std::pair(b.isFailure(), b.thread);
  });
  for (const Record &record : records)
    (record.isFailure() ? replayFailure : replayPrint)(record);
}

} // namespace toy
