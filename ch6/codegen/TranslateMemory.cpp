// Translates the operations on buffers.
#include "ch5/dialect/LoopOps.h"
#include "ch5/schedule/Schedule.h"
#include "ch6/codegen/Translator.h"

namespace toy {

static llvm::Type *getElement(Translator &t, Value buffer) {
  return t.convert(getElementType(buffer.getType()));
}

static llvm::Align getAlignment(Value buffer) {
  return llvm::Align(getElementBytes(buffer.getType()));
}

static llvm::Value *getByteCount(Translator &t, Value buffer) {
  llvm::Value *bytes = t.builder.getInt64(getElementBytes(buffer.getType()));
  for (llvm::Value *size : t.getSizes(buffer))
    bytes = t.builder.CreateMul(bytes, size);
  return bytes;
}

/// `index` times a stride that only the run knows: the product of the sizes after `axis`.
static llvm::Value *scaleBySizes(Translator &t, llvm::Value *index, Value buffer, size_t axis) {
  for (LLVMValues sizes = t.getSizes(buffer); llvm::Value *size : llvm::drop_begin(sizes, axis + 1))
    index = t.builder.CreateNSWMul(index, size);
  return index;
}

/// The element named by the indices after operand `buffer`.
static llvm::Value *getAddress(Translator &t, Operation &op, unsigned buffer) {
  Value whole = op.getOperand(buffer);
  llvm::Type *element = getElement(t, whole);
  llvm::Value *address = t.getPointer(whole);
  for (auto [axis, index, stride] : llvm::enumerate(t.get(op.getOperands(buffer + 1)),
                                                    getStrides(getShapeOf(whole.getType())))) {
    if (stride == Dynamic)
      address = t.builder.CreateInBoundsGEP(element, address, scaleBySizes(t, index, whole, axis));
    else
      address = t.builder.CreateInBoundsGEP(
          stride == 1 ? element : llvm::ArrayType::get(element, stride), address, index);
  }
  return address;
}

static llvm::Value *translateLoad(Translator &t, Operation &op) {
  return t.builder.CreateAlignedLoad(t.convert(op.getResult().getType()),
                                     getAddress(t, op, LoadOp::Buffer),
                                     getAlignment(op.getOperand()));
}

static llvm::Value *translateStore(Translator &t, Operation &op) {
  llvm::StoreInst *store = t.builder.CreateAlignedStore(
      t.getOperand(op, StoreOp::Element), getAddress(t, op, StoreOp::Buffer),
      getAlignment(op.getOperand(StoreOp::Buffer)));
  // Other threads see such a store once this one has run a locked instruction, as it does after
  // each task.
  if (op.getAttr(attr::Nontemporal))
    store->setMetadata(llvm::LLVMContext::MD_nontemporal,
                       llvm::MDNode::get(store->getContext(),
                                         llvm::ConstantAsMetadata::get(t.builder.getInt32(1))));
  // LLVM would turn `x = where(c, y, x)` into a masked store, which is very slow on some AMD cores.
  store->setVolatile(op.is(vector::Store) && t.module.getTargetTriple().isX86() &&
                     getDefiningOp(op.getOperand(StoreOp::Element), arith::Select));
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
  // It has its sizes before it has any memory.
  t.bind(op.getResult(),
         t.makeBuffer(op.getResult().getType(),
                      llvm::ConstantPointerNull::get(t.builder.getPtrTy()), op.getOperands()));
  llvm::CallInst *call = t.callRuntime("toy_allocate", t.builder.getPtrTy(),
                                       {t.createSite(op), getByteCount(t, op.getResult())});
  call->addRetAttr(llvm::Attribute::NoAlias);
  return t.makeBuffer(op.getResult().getType(), call, op.getOperands());
}

static llvm::Value *translateAlloca(Translator &t, Operation &op) {
  constexpr int64_t SmallBuffer = 64; // In elements. Padding would be much of such a buffer.
  Type type = op.getResult().getType();
  int64_t count = isDynamic(type) ? op.get(attr::Room) : countElements(getShapeOf(type));
  llvm::AllocaInst *buffer =
      t.createAlloca(llvm::ArrayType::get(getElement(t, op.getResult()), count));
  if (count > SmallBuffer)
    buffer->setAlignment(llvm::Align(CacheLineBytes));
  return t.makeBuffer(type, buffer, op.getOperands());
}

static llvm::Value *translateDealloc(Translator &t, Operation &op) {
  return t.callRuntime("toy_free", t.builder.getVoidTy(), t.getPointer(op.getOperand()));
}

static llvm::Value *translateCopy(Translator &t, Operation &op) {
  Value from = op.getOperand(CopyOp::From);
  return t.builder.CreateMemCpy(t.getPointer(op.getOperand(CopyOp::To)), getAlignment(from),
                                t.getPointer(from), getAlignment(from), getByteCount(t, from));
}

static llvm::Value *translateGetGlobal(Translator &t, Operation &op) {
  ArrayRef<double> elements = op.getAttr(attr::Elements).getElements();
  return t.getGlobal(llvm::ConstantDataArray::get(t.module.getContext(), elements),
                     op.get(attr::GlobalName));
}

static llvm::Value *translateView(Translator &t, Operation &op) {
  llvm::Value *start =
      t.builder.CreateInBoundsGEP(getElement(t, op.getResult()), t.getPointer(op.getOperand()),
                                  t.getOperand(op, LoadOp::Indices));
  return t.makeBuffer(op.getResult().getType(), start, op.getOperands(LoadOp::Indices + 1));
}

static llvm::Value *translateCast(Translator &t, Operation &op) {
  return t.makeBuffer(op.getResult().getType(), t.getPointer(op.getOperand()), op.getOperands(1));
}

static llvm::Value *translateDim(Translator &t, Operation &op) {
  return t.getSizes(op.getOperand())[getIntegerConstant(op.getOperand(1)).value_or(0)];
}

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
  rules[&memref::View] = translateView;
  rules[&memref::Cast] = translateCast;
  rules[&memref::ReinterpretCast] = translateCast;
  rules[&memref::Reshape] = translateCast;
  rules[&memref::Dim] = translateDim;
}

} // namespace toy
