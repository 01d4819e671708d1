// Translates control flow and calls. Only here does structure give way to branches, and block
// arguments and yields to phi nodes.
#include "ch5/dialect/LoopOps.h"
#include "ch5/dialect/RuntimeCalls.h"
#include "ch6/codegen/Translator.h"

#include "llvm/IR/MDBuilder.h"

namespace toy {
namespace {

/// A basic block that takes arguments, as one of ours does.
class Join {
public:
  Join(Translator &t, const Twine &name, ArrayRef<Value> arguments)
      : t(t), block(t.createBlock(name)) {
    for (Value argument : arguments)
      phis.push_back(llvm::PHINode::Create(t.convert(argument.getType()), 2, "", block));
  }

  llvm::Instruction *jumpWith(ArrayRef<llvm::Value *> values) {
    for (auto [phi, value] : llvm::zip_equal(phis, values))
      cast<llvm::PHINode>(phi)->addIncoming(value, t.builder.GetInsertBlock());
    return t.builder.CreateBr(block);
  }

  const LLVMValues &enter() {
    t.builder.SetInsertPoint(block);
    return phis;
  }

private:
  Translator &t;
  llvm::BasicBlock *block;
  LLVMValues phis;
};

} // namespace

static llvm::Value *translateIf(Translator &t, Operation &op) {
  Join after(t, "endif", op.getResults());
  llvm::BasicBlock *elseBlock = t.createBlock("else");
  llvm::BasicBlock *thenBlock = t.createBlock("then");
  llvm::BranchInst *branch = t.builder.CreateCondBr(t.getOperand(op), thenBlock, elseBlock);
  if (op.getAttrs().get(attr::Unlikely))
    branch->setMetadata(llvm::LLVMContext::MD_prof,
                        llvm::MDBuilder(branch->getContext()).createUnlikelyBranchWeights());
  for (unsigned side : {0, 1}) {
    t.builder.SetInsertPoint(side == 0 ? thenBlock : elseBlock);
    after.jumpWith(t.translateBlock(op.getBody(side), {}));
  }
  t.bind(op.getResults(), after.enter());
  return nullptr;
}

/// Goes on in a new block if `condition` holds. Returns the block for when it does not.
static llvm::BasicBlock *enterLoopBodyIf(Translator &t, llvm::Value *condition) {
  llvm::BasicBlock *exit = t.createBlock("endloop");
  llvm::BasicBlock *body = t.createBlock("body");
  t.builder.CreateCondBr(condition, body, exit);
  t.builder.SetInsertPoint(body);
  return exit;
}

static llvm::Value *translateFor(Translator &t, Operation &op) {
  Join head(t, "for", op.getBody().getArguments());
  head.jumpWith(
      t.get(concatenate(op.getOperand(scf::ForOp::Lower), op.getOperands(scf::ForOp::Inits))));
  ArrayRef<llvm::Value *> arguments = head.enter();
  llvm::Value *variable = arguments.front();
  llvm::BasicBlock *exit =
      enterLoopBodyIf(t, t.builder.CreateICmpSLT(variable, t.getOperand(op, scf::ForOp::Upper)));

  LLVMValues next = t.translateBlock(op.getBody(), arguments);
  next.insert(next.begin(), t.builder.CreateNSWAdd(variable, t.getOperand(op, scf::ForOp::Step)));
  addLoopHints(*head.jumpWith(next), op);
  t.builder.SetInsertPoint(exit);
  t.bind(op.getResults(), arguments.drop_front());
  return nullptr;
}

static llvm::Value *translateWhile(Translator &t, Operation &op) {
  Join head(t, "while", op.getBody(0).getArguments());
  head.jumpWith(t.get(op.getOperands()));
  LLVMValues tested = t.translateBlock(op.getBody(0), head.enter());
  llvm::BasicBlock *exit = enterLoopBodyIf(t, tested.front());
  ArrayRef<llvm::Value *> carried = ArrayRef(tested).drop_front();
  head.jumpWith(t.translateBlock(op.getBody(1), carried));
  t.builder.SetInsertPoint(exit);
  t.bind(op.getResults(), carried);
  return nullptr;
}

/// The thread pool calls `task(context, index)`. The body has been outlined to one call, so the
/// context is that call's arguments, in slots, and the task unpacks them.
static llvm::Value *translateParallel(Translator &t, Operation &op) {
  llvm::IRBuilder<> &builder = t.builder;
  Values captured = op.getBody().begin()->getOperands();
  llvm::erase(captured, op.getBody().getArgument(0));
  LLVMValues outside = t.get(captured);
  llvm::Value *context = t.storeSlots(t.createSlots(getTypes(captured)), outside);

  llvm::Function *task =
      t.createFunction(llvm::FunctionType::get(builder.getVoidTy(),
                                               {builder.getPtrTy(), builder.getInt64Ty()}, false),
                       "task");
  task->setLinkage(llvm::Function::InternalLinkage);
  t.callRuntime("toy_parallel_for", builder.getVoidTy(),
                {task, context, t.getOperand(op, scf::ForOp::Upper)});

  llvm::IRBuilder<>::InsertPointGuard guard(builder);
  t.startBody(task, op.getLoc());
  t.bind(captured, t.loadSlots(task->getArg(0), getTypes(captured)));
  t.translateBlock(op.getBody(), task->getArg(1));
  builder.CreateRetVoid();
  t.bind(captured, outside);
  return nullptr;
}

/// Passes integers as a pointer and a count.
static void appendList(Translator &t, ArrayRef<llvm::Value *> list, LLVMValues &arguments) {
  auto *type = llvm::ArrayType::get(t.builder.getInt64Ty(), list.size());
  if (llvm::all_of(list, llvm::IsaPred<llvm::Constant>))
    arguments.push_back(t.getGlobal(
        llvm::ConstantArray::get(type, llvm::map_to_vector(list, llvm::CastTo<llvm::Constant>)),
        "shape"));
  else
    arguments.push_back(t.storeSlots(t.createAlloca(type), list));
  arguments.push_back(t.builder.getInt64(list.size()));
}

/// Follows the conventions of ch6/runtime/Exports.h.
static llvm::Value *translateRuntimeCall(Translator &t, Operation &op) {
  llvm::LLVMContext &context = t.module.getContext();
  LLVMValues arguments = {t.createSite(op)};
  if (auto text = op.getAttr(attr::Text)) {
    arguments.push_back(
        t.getGlobal(llvm::ConstantDataArray::getString(context, text.getValue()), "text"));
    arguments.push_back(t.builder.getInt64(text.getValue().size()));
  }
  StringRef name = calls::getName(op);
  if (name == calls::FailSizes || name == calls::MeasureNpy)
    appendList(t, t.get(op.getOperands()), arguments);
  else
    for (Value operand : op.getOperands()) {
      arguments.push_back(t.get(operand));
      if (Operation *cast = getDefiningOp(operand, memref::Cast)) {
        appendList(t, t.getSizes(cast->getOperand()), arguments);
        arguments.push_back(t.builder.getInt64(int64_t(getElementType(operand.getType()))));
      }
    }

  llvm::CallInst *call = t.callRuntime(
      name, op.getNumResults() > 0 ? t.convert(op.getResult().getType()) : t.builder.getVoidTy(),
      arguments);
  if (name.starts_with(calls::FailPrefix)) {
    call->setDoesNotReturn();
    call->addFnAttr(llvm::Attribute::Cold);
  }
  return call;
}

static llvm::Value *translateCall(Translator &t, Operation &op) {
  Function callee = getCallee(op);
  if (callee.isDeclaration())
    return translateRuntimeCall(t, op);
  t.bind(op.getResults(), t.call(callee, t.get(op.getOperands()), &op));
  return nullptr;
}

void addControlTranslations(TranslationRules &rules) {
  rules[&scf::If] = translateIf;
  rules[&scf::For] = translateFor;
  rules[&scf::While] = translateWhile;
  rules[&scf::Parallel] = translateParallel;
  rules[&func::Call] = translateCall;
}

} // namespace toy
