// Translates types and functions, and walks their blocks.
#include "ch6/codegen/Translator.h"

#include "ch5/dialect/LoopTypes.h"
#include "ch5/passes/Outline.h"
#include "ch5/passes/Passes.h"
#include "ch6/codegen/Backend.h"
#include "ch6/codegen/DebugInfo.h"

namespace toy {

std::string getSymbolName(Function function) {
  return function.getName() == "main" ? "main" : ("toy." + function.getName()).str();
}

/// A nest needs its `noalias` arguments, and a GPU's driver passes those of a kernel.
bool Translator::usesSlots(Function function) const {
  constexpr size_t MaxDirect = 100;
  FunctionType type = function.getType();
  return type.getInputs().size() + type.getResults().size() > MaxDirect &&
         !function.getAttrs().get(NestAttr) && !module.getTargetTriple().isGPU();
}

static size_t countSlots(llvm::Type *type) {
  return type->isStructTy() ? type->getStructNumElements() : 1;
}

LLVMValues Translator::loadSlots(llvm::Value *slots, ArrayRef<Type> types) {
  LLVMValues loaded;
  for (size_t next = 0; Type type : types) {
    keepBlocksShort();
    loaded.push_back(builder.CreateLoad(
        convert(type), builder.CreateConstGEP1_64(builder.getInt64Ty(), slots, next)));
    next += countSlots(convert(type));
  }
  return loaded;
}

llvm::Value *Translator::storeSlots(llvm::Value *slots, ArrayRef<llvm::Value *> stored) {
  for (size_t next = 0; llvm::Value *value : stored) {
    keepBlocksShort();
    builder.CreateStore(value, builder.CreateConstGEP1_64(builder.getInt64Ty(), slots, next));
    next += countSlots(value->getType());
  }
  return slots;
}

llvm::Value *Translator::createSlots(ArrayRef<Type> types) {
  size_t count = 0;
  for (Type type : types)
    count += countSlots(convert(type));
  return createAlloca(llvm::ArrayType::get(builder.getInt64Ty(), count));
}

llvm::Value *Translator::getPointer(Value buffer) {
  return isDynamic(buffer.getType()) ? builder.CreateExtractValue(get(buffer), 0) : get(buffer);
}

LLVMValues Translator::getSizes(Value buffer) {
  LLVMValues sizes;
  for (unsigned field = 0; int64_t size : getShapeOf(buffer.getType()))
    sizes.push_back(size == Dynamic ? builder.CreateExtractValue(get(buffer), ++field)
                                    : builder.getInt64(size));
  return sizes;
}

llvm::Value *Translator::makeBuffer(Type type, llvm::Value *pointer, ArrayRef<Value> sizes) {
  if (sizes.empty())
    return pointer;
  llvm::Value *buffer =
      builder.CreateInsertValue(llvm::PoisonValue::get(convert(type)), pointer, 0);
  for (auto [i, size] : llvm::enumerate(sizes))
    buffer = builder.CreateInsertValue(buffer, get(size), i + 1);
  return buffer;
}

llvm::Type *Translator::convert(Type type) {
  if (type.isa<MemRefType>()) {
    SmallVector<llvm::Type *> fields(1 + llvm::count(getShapeOf(type), Dynamic),
                                     builder.getInt64Ty());
    fields.front() = builder.getPtrTy();
    return fields.size() == 1 ? fields.front() : llvm::StructType::get(module.getContext(), fields);
  }
  if (auto vector = type.dyn_cast<VectorType>())
    return llvm::FixedVectorType::get(convert(vector.getElementType()), vector.getLanes());
  if (isFloat(type))
    return convert(getElementType(type));
  return builder.getIntNTy(type.cast<ScalarType>().getKind() == ScalarKind::I1 ? 1 : 64);
}

llvm::Function *Translator::createFunction(llvm::FunctionType *type, const Twine &name) {
  llvm::Function *function =
      llvm::Function::Create(type, llvm::Function::ExternalLinkage, name, module);
  // A run-time error unwinds through compiled code.
  function->setUWTableKind(llvm::UWTableKind::Sync);
  return function;
}

llvm::Function *Translator::declare(Function function) {
  std::string name = getSymbolName(function);
  if (llvm::Function *declared = module.getFunction(name))
    return declared;

  if (usesSlots(function))
    return createFunction(getEntryPointType(), name);

  auto convertAll = [&](ArrayRef<Type> types) {
    return llvm::map_to_vector(types, [&](Type type) { return convert(type); });
  };
  SmallVector<llvm::Type *> results = convertAll(function.getType().getResults());
  llvm::Type *result = results.empty() ? builder.getVoidTy() : results.front();
  if (results.size() > 1)
    result = llvm::StructType::get(module.getContext(), results);
  llvm::Function *declared = createFunction(
      llvm::FunctionType::get(result, convertAll(function.getType().getInputs()), false), name);

  for (unsigned i = 0; i < function.getNumArguments(); ++i)
    if (declared->getArg(i)->getType()->isPointerTy() &&
        (function.getArgAttrs(i).get(NoAliasAttr) || function.getArgAttrs(i).get(OwnedAttr)))
      declared->addParamAttr(i, llvm::Attribute::NoAlias);
  // Inlining would only undo the sharing of nests.
  if (function.getAttrs().get(NestAttr)) {
    declared->addFnAttr(llvm::Attribute::NoInline);
    declared->setDoesNotThrow();
    if (isOnVectors(function))
      declared->addFnAttr(OnVectorsAttr);
  }
  return declared;
}

llvm::Function *Translator::define(Function function) {
  llvm::Function *defined = declare(function);
  startBody(defined, function.getLoc());
  // Inlined into a recursive function, a large frame would be there once for each level.
  defined->addFnAttr("inline-max-stacksize", "4096");
  operationCount = numberCount = 0;
  if (usesSlots(function)) {
    LLVMValues arguments = loadSlots(defined->getArg(0), function.getType().getInputs());
    storeSlots(defined->getArg(1), translateBlock(function.getBody(), arguments));
    builder.CreateRetVoid();
    return defined;
  }
  LLVMValues results =
      translateBlock(function.getBody(), LLVMValues(llvm::make_pointer_range(defined->args())));
  if (results.size() > 1)
    builder.CreateAggregateRet(results.data(), results.size());
  else
    builder.CreateRet(results.empty() ? nullptr : results.front());
  return defined;
}

/// As an error unwinds through a call of the program's own, the call adds itself to a list. Until
/// then that costs nothing.
llvm::Value *Translator::invoke(Function callee, ArrayRef<llvm::Value *> arguments, Operation *op) {
  auto [mayThrow, isNew] = failing.try_emplace(callee);
  if (isNew)
    mayThrow->second = canFail(callee);
  if (!op || !isInSource(*op, callee) || !mayThrow->second)
    return builder.CreateCall(declare(callee), arguments);

  builder.GetInsertBlock()->getParent()->setPersonalityFn(cast<llvm::Constant>(
      module
          .getOrInsertFunction("__gxx_personality_v0",
                               llvm::FunctionType::get(builder.getInt32Ty(), true))
          .getCallee()));
  llvm::BasicBlock *returned = createBlock("returned");
  llvm::BasicBlock *unwinding = createBlock("unwinding");
  llvm::Value *result = builder.CreateInvoke(declare(callee), returned, unwinding, arguments);
  builder.SetInsertPoint(unwinding);
  llvm::LandingPadInst *error =
      builder.CreateLandingPad(llvm::StructType::get(builder.getPtrTy(), builder.getInt32Ty()), 0);
  error->setCleanup(true);
  callRuntime("toy_note_call", builder.getVoidTy(), createSite(*op))->setDoesNotThrow();
  builder.CreateResume(error);
  builder.SetInsertPoint(returned);
  return result;
}

LLVMValues Translator::call(Function callee, ArrayRef<llvm::Value *> arguments, Operation *op) {
  ArrayRef<Type> types = callee.getType().getResults();
  if (usesSlots(callee)) {
    llvm::Value *results = createSlots(types);
    invoke(callee, {storeSlots(createSlots(callee.getType().getInputs()), arguments), results}, op);
    return loadSlots(results, types);
  }
  llvm::Value *returned = invoke(callee, arguments, op);
  LLVMValues results;
  for (unsigned i = 0; i < types.size(); ++i)
    results.push_back(types.size() == 1 ? returned : builder.CreateExtractValue(returned, i));
  return results;
}

/// LLVM's quick register allocator takes time in the square of a block's length.
void Translator::keepBlocksShort() {
  constexpr size_t MaxOperations = 500;
  if (++operationCount % MaxOperations != 0)
    return;
  llvm::BasicBlock *onward = createBlock("onward");
  builder.CreateBr(onward);
  builder.SetInsertPoint(onward);
}

/// LLVM searches all of a function's float constants for each that it adds, so past a point they
/// come as integers. Its optimiser would turn them back, but a function of that size is left
/// unoptimised.
llvm::Value *Translator::createNumber(double number, Type type) {
  constexpr size_t MaxPooled = 1000;
  auto *constant = cast<llvm::ConstantFP>(llvm::ConstantFP::get(convert(type), number));
  if (++numberCount <= MaxPooled)
    return constant;
  return builder.Insert(new llvm::BitCastInst(builder.getInt(constant->getValue().bitcastToAPInt()),
                                              constant->getType()));
}

LLVMValues Translator::translateBlock(Block &block, ArrayRef<llvm::Value *> arguments) {
  bind(block.getArguments(), arguments);
  for (Operation &op : llvm::drop_end(block)) {
    setLocation(op.getLoc());
    keepBlocksShort();
    if (llvm::Value *result = rules.at(&op.getDefinition())(*this, op);
        op.getNumResults() && result)
      values[op.getResult()] = result;
  }
  setLocation(block.getTerminator().getLoc());
  return get(block.getTerminator().getOperands());
}

LLVMValues Translator::get(ArrayRef<Value> list) const {
  return LLVMValues(llvm::map_range(list, [&](Value value) { return get(value); }));
}

void Translator::bind(ArrayRef<Value> list, ArrayRef<llvm::Value *> translations) {
  for (auto [value, translation] : llvm::zip_equal(list, translations))
    values[value] = translation;
}

void Translator::startBody(llvm::Function *function, Location loc) {
  builder.SetInsertPoint(llvm::BasicBlock::Create(module.getContext(), "entry", function));
  if (debugInfo)
    debugInfo->describe(*function, loc);
  setLocation(loc);
}

void Translator::setLocation(Location loc) {
  if (debugInfo)
    builder.SetCurrentDebugLocation(debugInfo->locate(*builder.GetInsertBlock()->getParent(), loc));
}

llvm::BasicBlock *Translator::createBlock(const Twine &name) {
  llvm::BasicBlock *current = builder.GetInsertBlock();
  return llvm::BasicBlock::Create(module.getContext(), name, current->getParent(),
                                  current->getNextNode());
}

llvm::AllocaInst *Translator::createAlloca(llvm::Type *type) {
  llvm::BasicBlock &entry = builder.GetInsertBlock()->getParent()->getEntryBlock();
  return llvm::IRBuilder<>(&entry, entry.begin()).CreateAlloca(type);
}

llvm::Constant *Translator::getGlobal(llvm::Constant *data, const Twine &name) {
  llvm::Constant *&global = globals[data];
  if (!global)
    global = new llvm::GlobalVariable(module, data->getType(), /*isConstant=*/true,
                                      llvm::GlobalValue::PrivateLinkage, data, name);
  return global;
}

llvm::Value *Translator::createSite(Operation &op) {
  sites.push_back(op.getLoc());
  return builder.getInt64(sites.size() - 1);
}

llvm::CallInst *Translator::callRuntime(StringRef name, llvm::Type *result,
                                        ArrayRef<llvm::Value *> arguments) {
  auto types = llvm::map_to_vector(arguments, [](llvm::Value *value) { return value->getType(); });
  return builder.CreateCall(
      module.getOrInsertFunction(name, llvm::FunctionType::get(result, types, false)), arguments);
}

} // namespace toy
