// The kernels of a program as one LLVM module for NVPTX. The same module becomes PTX for a GPU, or
// host code for the simulator.
#pragma once

#include "ch2/ir/Function.h"
#include "common/Source.h"

#include "llvm/ADT/StringMap.h"

#include <memory>

namespace llvm {
class LLVMContext;
class Module;
} // namespace llvm

namespace toy {

struct KernelInfo {
  int64_t blocks;
  int64_t sharedBytes;
  bool writesRecords;       // Then its last parameter is the record buffer.
  void *function = nullptr; // What the device knows it by, once it is loaded.
};

/// A thread cannot call the run-time library. It appends a record of the call to a buffer instead,
/// and the host makes the call afterwards. A record is 64-bit words: the thread, the call's
/// position in DeviceProgram::calls, and the operands.
struct DeviceCall {
  std::string callee;
  std::string text;
  Shape shape; // Of a buffer operand, whose elements are all in the record.
  int64_t operandWords;
  Location loc;
};

/// The words at the start of the record buffer.
enum RecordHeader : uint8_t { WordsUsed, HasFailed, Capacity, HeaderWords };

/// What the host has to know of the kernels while the program runs.
struct DeviceProgram {
  llvm::StringMap<KernelInfo> kernels;
  std::vector<DeviceCall> calls;
};

constexpr StringLiteral DeviceTriple = "nvptx64-nvidia-cuda";

/// The array that is a block's shared memory.
constexpr StringLiteral SharedMemoryName = "toy_shared";

struct DeviceModule {
  DeviceModule();
  DeviceModule(DeviceModule &&) noexcept;
  ~DeviceModule();

  std::unique_ptr<llvm::LLVMContext> context;
  std::unique_ptr<llvm::Module> code;
  DeviceProgram program;
};

/// Translates the kernel functions, and erases them from `module`. Given the sources, it adds line
/// tables.
DeviceModule extractKernels(Module &module, const SourceManager *debugSources = nullptr);

class Translator;

/// Translates a call to the run-time library into code that appends a record of it.
void translateToRecord(Translator &t, Operation &op, std::vector<DeviceCall> &calls);

} // namespace toy
