// The host's half of the record buffer.
#include "ch5/dialect/RuntimeCalls.h"
#include "ch5/interp/LoopHandlers.h"
#include "ch7/runtime/GpuRuntime.h"

#include <bit>

namespace toy {
namespace {

struct Record {
  bool isFailure() const { return StringRef(call->callee).starts_with(calls::FailPrefix); }

  uint64_t thread;
  const DeviceCall *call;
  ArrayRef<uint64_t> operands;
};

} // namespace

/// A print's operands are all numbers. A failure has one, and then integers.
static void replay(const Record &record) {
  size_t count = record.isFailure() ? 1 : record.operands.size();
  auto numbers = llvm::map_to_vector(record.operands.take_front(count),
                                     [](uint64_t word) { return std::bit_cast<double>(word); });
  Effects effects;
  RuntimeArguments arguments{effects, record.call->text, numbers, record.call->shape};
  llvm::append_range(arguments.integers, record.operands.drop_front(numbers.size()));
  try {
    getRuntimeLibrary().at(record.call->callee)(arguments);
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
    replay(record);
}

} // namespace toy
