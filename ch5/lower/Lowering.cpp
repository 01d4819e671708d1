// The walk that applies the lowering rules, and the signatures of the lowered functions.
#include "ch5/lower/Lowering.h"

#include "ch3/StructTypes.h"
#include "ch4/grad/Tape.h"
#include "ch4/passes/Passes.h"
#include "ch4/rewrite/RewritePattern.h"
#include "ch5/dialect/NestOps.h"
#include "ch5/dialect/RuntimeCalls.h"
#include "common/runtime/Checks.h"

namespace toy {

constexpr size_t TapeStacks = 2; // See LowerTape.cpp.

static SmallVector<Type> lowerTypes(Context &context, ArrayRef<Type> types) {
  SmallVector<Type> lowered;
  for (Type type : types) {
    if (isStruct(type))
      lowered.append(lowerTypes(context, getFieldTypes(type)));
    else if (type.isa<TapeType>())
      for (size_t stack = 0; stack < TapeStacks; ++stack)
        lowered.append(
            {TensorType::get(context, Dynamic), ScalarType::get(context, ScalarKind::Index)});
    else if (type.cast<TensorType>().isScalar())
      lowered.push_back(ScalarType::get(context, getElementType(type)));
    else
      lowered.push_back(type);
  }
  return lowered;
}

/// How many values one of this type is taken apart into.
static size_t countLowered(Type type) {
  return type.isa<TapeType>() ? 2 * TapeStacks : getContents(type).tensors;
}

/// A recursive function takes one more argument: how deep the recursion is.
static Function declareLowered(Function source, bool takesDepth, Module &module) {
  Context &context = source.getContext();
  SmallVector<Type> inputs = lowerTypes(context, source.getType().getInputs());
  if (takesDepth)
    inputs.push_back(ScalarType::get(context, ScalarKind::Index));
  auto type =
      FunctionType::get(context, inputs, lowerTypes(context, source.getType().getResults()));
  Function function = Function::create(context, source.getLoc(), source.getName(), type);
  function.setPrivate(source.isPrivate() || takesDepth);
  function.addEntryBlock();
  module.push_back(function);
  return function;
}

/// Callers from outside know nothing of the depth.
static void buildEntryPoint(Function entry, Function recursive) {
  LoopBuilder builder(entry);
  builder.setInsertionPointToEnd(entry.getBody());
  builder.setLoc(entry.getLoc());
  Values arguments = concatenate(entry.getBody().getArguments(), builder.index(0));
  builder.create(func::Return, builder.createCall(func::Call, recursive, arguments).getResults());
}

static void lowerToNests(Module &module, const LoweringRules &rules) {
  Module source(module.getContext());
  for (Function function : module.getFunctions())
    source.push_back(function);
  module.functionDialect = "func";

  Lowering::Program program{rules, CallGraph(source), DenseMap<Function, Function>()};
  for (Function function : source.getFunctions()) {
    bool isRecursive = program.graph.isRecursive(function);
    Function entry;
    if (isRecursive && !function.isPrivate())
      entry = declareLowered(function, /*takesDepth=*/false, module);
    program.lowered[function] = declareLowered(function, isRecursive, module);
    if (entry)
      buildEntryPoint(entry, program.lowered[function]);
  }
  for (Function function : source.getFunctions())
    Lowering(program, function).run();
}

Lowering::Lowering(Program &program, Function source)
    : LoopBuilder(program.lowered[source]), replacements(countLowered), program(program),
      source(source) {}

void Lowering::run() {
  Block &entry = program.lowered[source].getBody();
  Values arguments = entry.getArguments();
  if (program.graph.isRecursive(source))
    recursionDepth = arguments.pop_back_val();
  setInsertionPointToEnd(entry);
  create(func::Return, lowerBlock(source.getBody(), arguments));
  // A branch or a loop that assigns one field has handed on the whole struct. Now the other fields
  // can go round it, and need no copy. A walk comes to a loop after the branches in it.
  entry.walk([&](Operation &op) {
    if (op.is(scf::If) || isSerialLoop(op))
      dropUnchanged(op, *this);
  });
  eraseDeadOperations(entry, *this);
}

Values Lowering::lowerBlock(Block &block, ArrayRef<Value> arguments) {
  replacements.bind(block.getArguments(), arguments);
  for (Operation &op : llvm::drop_end(block)) {
    setLoc(op.getLoc());
    emitLateChecks(op);
    replacements.bind(op.getResults(), program.rules.at(&op.getDefinition())(*this, op));
  }
  setLoc(block.getTerminator().getLoc());
  return getAll(block.getTerminator().getOperands());
}

SmallVector<Type> Lowering::lowerTypes(ArrayRef<Type> types) {
  return toy::lowerTypes(getContext(), types);
}

Values Lowering::emitCall(Function callee, Values arguments) {
  if (program.graph.areInOneCycle(source, callee)) {
    failIf(compare(Predicate::UGE, recursionDepth, index(runtime::MaxRecursionDepth)),
           calls::FailRecursion, {});
    arguments.push_back(add(recursionDepth, 1));
  } else if (program.graph.isRecursive(callee)) {
    arguments.push_back(index(0));
  }
  return createCall(func::Call, program.lowered[callee], arguments).getResults();
}

Value Lowering::read(Value value, ArrayRef<Value> indices) {
  if (isFloat(value.getType()))
    return value;
  return createValue(nest::Extract, concatenate(value, indices), getScalarType(value.getType()));
}

Value Lowering::readBroadcast(Value value, ArrayRef<Value> indices) {
  if (isFloat(value.getType()))
    return value;
  ArrayRef<int64_t> shape = getShapeOf(value.getType());
  Values own;
  for (auto [axis, size] : llvm::enumerate(shape))
    own.push_back(size == 1 || indices.empty() ? index(0)
                                               : indices[indices.size() + axis - shape.size()]);
  return read(value, own);
}

static Values completeExtents(LoopBuilder &builder, Type type, ArrayRef<Value> given) {
  Values extents;
  for (auto [axis, size] : llvm::enumerate(getShapeOf(type)))
    extents.push_back(size == Dynamic ? given[axis] : builder.index(size));
  return extents;
}

Value Lowering::generate(Type type, ArrayRef<Value> given, ElementBuilder buildElement) {
  auto buildConverted = [&](ArrayRef<Value> indices) {
    return convert(buildElement(indices), getElementType(type));
  };
  Values extents = completeExtents(*this, type, given);
  if (extents.empty())
    return buildConverted({});
  if (llvm::is_contained(getShapeFor(extents), 0))
    return createEmpty(type, extents);
  return buildNest(extents, type, buildConverted)->getResult();
}

Value Lowering::createEmpty(Type type, ArrayRef<Value> extents) {
  return createValue(nest::Empty, getDynamic(type, completeExtents(*this, type, extents)), type);
}

Value Lowering::convertAll(Value value, Type type) {
  if (value.getType() == type)
    return value;
  return generate(type, getExtents(value),
                  [&](ArrayRef<Value> indices) { return read(value, indices); });
}

Values Lowering::buildLoops(ArrayRef<Value> first, ArrayRef<Value> sizes, ArrayRef<Value> initial,
                            function_ref<Values(ArrayRef<Value>, ArrayRef<Value>)> buildBody) {
  if (sizes.empty())
    return buildBody({}, initial);
  return buildFor(first.front(), sizes.front(), 1, initial, [&](ArrayRef<Value> arguments) {
    return buildLoops(first.drop_front(), sizes.drop_front(), arguments.drop_front(),
                      [&](ArrayRef<Value> inner, ArrayRef<Value> carried) {
                        return buildBody(concatenate(arguments.front(), inner), carried);
                      });
  });
}

Value Lowering::toCondition(Value value) {
  // A comparison has only just been turned from an i1 into a number.
  Operation *widening = getDefiningOp(value, arith::UIToFP);
  if (widening && widening->getOperand().getType() == i1)
    return widening->getOperand();
  checkCondition(value);
  return compare(Predicate::UNE, readBroadcast(value, {}), number(0, value.getType()));
}

void Lowering::failIf(Value condition, StringRef failure, ArrayRef<Value> arguments,
                      std::optional<StringRef> text) {
  if (condition)
    buildIf(condition, [&] { callRuntime(failure, arguments, text); });
}

Pass createLowerPass(const LoweringRules &rules) {
  return {"lower", Pass::Required, "Flattens structs, and turns tensor operations into loop nests",
          [&rules](Module &module) { lowerToNests(module, rules); }, Pass::Converts};
}

} // namespace toy
