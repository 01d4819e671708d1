// Translates the operations on buffers.
#include "ch5/dialect/LoopOps.h"
#include "ch6/codegen/Translator.h"

namespace toy {

constexpr llvm::Align ElementAlignment = llvm::Align::Of<double>();

static int64_t countElements(Value buffer) { return countElements(getShapeOf(buffer.getType())); }

static llvm::Value *getByteCount(Translator &t, Value buffer) {
  return t.builder.getInt64(countElements(buffer) * sizeof(double));
}

/// The element named by the indices after operand `buffer`.
static llvm::Value *getAddress(Translator &t, Operation &op, unsigned buffer) {
  Shape strides = getStrides(getShapeOf(op.getOperand(buffer).getType()));
  llvm::Value *address = t.getOperand(op, buffer);
  for (auto [index, stride] : llvm::zip(t.get(op.getOperands(buffer + 1)), strides)) {
    llvm::Type *element = t.builder.getDoubleTy();
    address = t.builder.CreateInBoundsGEP(
        stride == 1 ? element : llvm::ArrayType::get(element, stride), address, index);
  }
  return address;
}

static llvm::Value *translateLoad(Translator &t, Operation &op) {
  return t.builder.CreateAlignedLoad(t.convert(op.getResult().getType()),
                                     getAddress(t, op, LoadOp::Buffer), ElementAlignment);
}

static llvm::Value *translateStore(Translator &t, Operation &op) {
  llvm::StoreInst *store = t.builder.CreateAlignedStore(
      t.getOperand(op, StoreOp::Element), getAddress(t, op, StoreOp::Buffer), ElementAlignment);
  // Other threads see such a store once this one has run a locked instruction, as it does after
  // each task.
  if (op.getAttr(attr::Nontemporal))
    store->setMetadata(llvm::LLVMContext::MD_nontemporal,
                       llvm::MDNode::get(store->getContext(),
                                         llvm::ConstantAsMetadata::get(t.builder.getInt32(1))));

  return store;
}

static llvm::Value *translatePrefetch(Translator &t, Operation &op) {
  llvm::IRBuilder<> &builder = t.builder;
  // To be read, into the level 2 cache, as data.
  return builder.CreateIntrinsic(llvm::Intrinsic::prefetch, builder.getPtrTy(),
                                 {getAddress(t, op, LoadOp::Buffer), builder.getInt32(0),
                                  builder.getInt32(2), builder.getInt32(1)});
}

static llvm::Value *translateAlloc(Translator &t, Operation &op) {
  llvm::CallInst *call = t.callRuntime("toy_allocate", t.builder.getPtrTy(),
                                       {t.createSite(op), getByteCount(t, op.getResult())});
  call->addRetAttr(llvm::Attribute::NoAlias);
  return call;
}

static llvm::Value *translateAlloca(Translator &t, Operation &op) {
  constexpr int64_t CacheLine = 64;   // In bytes.
  constexpr int64_t SmallBuffer = 64; // In elements. Padding would be much of such a buffer.
  int64_t count = countElements(op.getResult());
  llvm::AllocaInst *buffer = t.createAlloca(llvm::ArrayType::get(t.builder.getDoubleTy(), count));
  if (count > SmallBuffer)
    buffer->setAlignment(llvm::Align(CacheLine));
  return buffer;
}

static llvm::Value *translateDealloc(Translator &t, Operation &op) {
  return t.callRuntime("toy_free", t.builder.getVoidTy(), t.getOperand(op));
}

static llvm::Value *translateCopy(Translator &t, Operation &op) {
  return t.builder.CreateMemCpy(t.getOperand(op, CopyOp::To), ElementAlignment,
                                t.getOperand(op, CopyOp::From), ElementAlignment,
                                getByteCount(t, op.getOperand()));
}

static llvm::Value *translateGetGlobal(Translator &t, Operation &op) {
  ArrayRef<double> elements = op.getAttr(attr::Elements).getElements();
  return t.getGlobal(llvm::ConstantDataArray::get(t.module.getContext(), elements),
                     op.get(attr::GlobalName));
}

static llvm::Value *translateView(Translator &t, Operation &op) { return t.getOperand(op); }

void addMemoryTranslations(TranslationRules &rules) {
  rules[&memref::Load] = translateLoad;
  rules[&vector::Load] = translateLoad;
  rules[&memref::Store] = translateStore;
  rules[&vector::Store] = translateStore;
  rules[&memref::Prefetch] = translatePrefetch;
  rules[&memref::Alloc] = translateAlloc;
  rules[&memref::Alloca] = translateAlloca;
  rules[&memref::Dealloc] = translateDealloc;
  rules[&memref::Copy] = translateCopy;
  rules[&memref::GetGlobal] = translateGetGlobal;
  rules[&memref::View] = [](Translator &t, Operation &op) {
    return t.builder.CreateInBoundsGEP(t.builder.getDoubleTy(), t.getOperand(op),
                                       t.getOperand(op, LoadOp::Indices));
  };
  rules[&memref::Cast] = translateView;
  rules[&memref::ReinterpretCast] = translateView;
}

} // namespace toy
