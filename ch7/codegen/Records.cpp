// A thread claims room with one atomic addition. It counts what does not fit too, so that the host
// can launch again with a buffer that is large enough. A real fault would spoil the whole CUDA
// context, so a thread that fails only says so, and returns.
#include "ch5/dialect/LoopOps.h"
#include "ch5/dialect/RuntimeCalls.h"
#include "ch6/codegen/Translator.h"
#include "ch7/codegen/DeviceModule.h"
#include "ch7/offload/GpuOps.h"

#include "llvm/IR/IntrinsicsNVPTX.h"

namespace toy {

constexpr llvm::Align WordAlignment = llvm::Align::Of<int64_t>();

static llvm::Value *getWord(Translator &t, llvm::Value *position) {
  llvm::Function *kernel = t.builder.GetInsertBlock()->getParent();
  return t.builder.CreateGEP(t.builder.getInt64Ty(), kernel->getArg(kernel->arg_size() - 1),
                             position);
}

/// Returns what the word was before.
static llvm::Value *addToHeader(Translator &t, RecordHeader word, int64_t amount) {
  return t.builder.CreateAtomicRMW(llvm::AtomicRMWInst::Add, getWord(t, t.builder.getInt64(word)),
                                   t.builder.getInt64(amount), WordAlignment,
                                   llvm::AtomicOrdering::Monotonic);
}

static void buildIf(Translator &t, llvm::Value *condition, function_ref<void()> buildThen) {
  llvm::BasicBlock *after = t.createBlock("recorded");
  llvm::BasicBlock *then = t.createBlock("record");
  t.builder.CreateCondBr(condition, then, after);
  t.builder.SetInsertPoint(then);
  buildThen();
  t.builder.CreateBr(after);
  t.builder.SetInsertPoint(after);
}

static llvm::Value *getThreadNumber(llvm::IRBuilder<> &builder) {
  auto read = [&](llvm::Intrinsic::ID id) {
    return builder.CreateZExt(builder.CreateIntrinsic(id, {}), builder.getInt64Ty());
  };
  llvm::Value *first = builder.CreateMul(read(llvm::Intrinsic::nvvm_read_ptx_sreg_ctaid_x),
                                         builder.getInt64(gpu::BlockSize));
  return builder.CreateAdd(first, read(llvm::Intrinsic::nvvm_read_ptx_sreg_tid_x));
}

static void appendRecord(Translator &t, Operation &op, const DeviceCall &call, size_t number) {
  llvm::IRBuilder<> &builder = t.builder;
  int64_t words = 2 + call.operandWords;
  llvm::Value *start = addToHeader(t, WordsUsed, words);
  llvm::Value *capacity =
      builder.CreateLoad(builder.getInt64Ty(), getWord(t, builder.getInt64(Capacity)));
  buildIf(t, builder.CreateICmpSLE(builder.CreateAdd(start, builder.getInt64(words)), capacity),
          [&] {
            LLVMValues fields = {getThreadNumber(builder), builder.getInt64(number)};
            fields.append(t.get(op.getOperands()));
            for (auto [i, field] : llvm::enumerate(fields)) {
              llvm::Value *word = getWord(t, builder.CreateAdd(start, builder.getInt64(i)));
              if (field->getType()->isPointerTy())
                builder.CreateMemCpy(word, WordAlignment, field, WordAlignment,
                                     call.operandWords * sizeof(double));
              else
                builder.CreateStore(field, word);
            }
          });
}

void translateToRecord(Translator &t, Operation &op, std::vector<DeviceCall> &calls) {
  DeviceCall call{
      .callee = calls::getName(op).str(), .operandWords = op.getNumOperands(), .loc = op.getLoc()};
  if (auto text = op.getAttr(attr::Text))
    call.text = text.getValue();
  if (call.callee == calls::PrintTensor || call.callee == calls::PrintConverted) {
    call.shape = Shape(getShapeOf(op.getOperand().getDefiningOp()->getOperand().getType()));
    call.operandWords = countElements(call.shape);
  }
  calls.push_back(call);
  if (!StringRef(call.callee).starts_with(calls::FailPrefix))
    return appendRecord(t, op, call, calls.size() - 1);

  // A million threads may fail, and one report is enough.
  buildIf(t, t.builder.CreateIsNull(addToHeader(t, HasFailed, 1)),
          [&] { appendRecord(t, op, call, calls.size() - 1); });
  t.builder.CreateRetVoid();
  t.builder.SetInsertPoint(t.createBlock("unreachable"));
}

} // namespace toy
