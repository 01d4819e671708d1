// Where paths join, a value has one type. A `?` takes in any size, and an f64 scalar an f32 one.
// All else has to agree.
#include "ch2/dialect/Ops.h"
#include "ch3/StructTypes.h"
#include "ch4/grad/Tape.h"
#include "ch4/specialize/Specializer.h"

#include "llvm/ADT/StringExtras.h"

namespace toy {

bool isKnown(Type type) { return type.isa<TapeType>() || getContents(type).hasEveryShape; }

std::string formatShapes(Type type) {
  if (auto tensor = type.dyn_cast<TensorType>())
    return tensor.isRanked() ? formatShape(tensor.getShape(), tensor.getElementType()) : "<*>";
  if (type.isa<TapeType>())
    return "tape";
  SmallVector<std::string> fields;
  for (Type field : getFieldTypes(type))
    fields.push_back(formatShapes(field));
  return "{" + llvm::join(fields, ", ") + "}";
}

Type widen(Context &context, Type type, Type other) {
  if (type == other || !isKnown(type) || !isKnown(other))
    return isKnown(type) || !isKnown(other) ? type : other;
  if (isStruct(type)) {
    SmallVector<Type> fields(getFieldTypes(type));
    for (auto [field, second] : llvm::zip(fields, getFieldTypes(other)))
      field = widen(context, field, second);
    return StructType::get(context, fields);
  }
  auto first = type.cast<TensorType>();
  auto second = other.cast<TensorType>();
  if (first.isScalar() && second.isScalar())
    return TensorType::get(context, {}, std::min(first.getElementType(), second.getElementType()));
  if (first.getShape().size() != second.getShape().size())
    return type;
  Shape shape(first.getShape());
  for (auto [size, otherSize] : llvm::zip(shape, second.getShape()))
    size = otherSize == Dynamic ? Dynamic : size;
  return TensorType::get(context, shape, first.getElementType());
}

/// Whether `test` holds for each pair of tensors that stand at one place in the two types.
static bool allPairs(Type a, Type b, function_ref<bool(TensorType, TensorType)> test) {
  if (a == b || !isStruct(a))
    return a == b || test(a.cast<TensorType>(), b.cast<TensorType>());
  return llvm::equal(getFieldTypes(a), getFieldTypes(b),
                     [&](Type x, Type y) { return allPairs(x, y, test); });
}

static bool doElementsAgree(TensorType a, TensorType b) {
  return a.isScalar() || a.getElementType() == b.getElementType();
}

bool fitsIn(Type type, Type wide) {
  return allPairs(type, wide, [](TensorType a, TensorType b) {
    return llvm::equal(a.getShape(), b.getShape(), fitsSize) && doElementsAgree(a, b);
  });
}

static bool hasAxesOf(Value value, ElementType type) {
  auto tensor = value.getType().dyn_cast<TensorType>();
  return tensor && tensor.isRanked() && !tensor.isScalar() && tensor.getElementType() == type;
}

/// Goes back from a value to the nearest operation that took f32 and gave f64.
static Operation *findWidening(Value value) {
  llvm::SetVector<Value> sources;
  sources.insert(value);
  for (size_t i = 0; i < sources.size(); ++i) {
    Value source = sources[i];
    Operation *op = source.getDefiningOp();
    if (!op || (!isStruct(source.getType()) && !hasAxesOf(source, ElementType::F64)))
      continue;
    if (op->hasTrait(OnTensors) && llvm::any_of(op->getOperands(), [](Value operand) {
          return hasAxesOf(operand, ElementType::F32);
        }))
      return op;
    for (Region &region : op->getRegions())
      sources.insert_range(region.getBlock().getTerminator().getOperands());
    if (op->hasTrait(CallLike))
      getCallee(*op).walk([&](Operation &inner) {
        if (inner.is(ops::Return))
          sources.insert_range(inner.getOperands());
      });
    sources.insert_range(op->getOperands());
  }
  return nullptr;
}

Diagnostic explainDisagreement(Location loc, StringRef where, StringRef who, Value first,
                               Value second) {
  Type a = first.getType();
  Type b = second.getType();
  bool doRanksAgree = allPairs(
      a, b, [](TensorType x, TensorType y) { return x.getShape().size() == y.getShape().size(); });
  bool isAboutElements = doRanksAgree && !allPairs(a, b, doElementsAgree);
  Diagnostic error{loc, (Twine(isAboutElements ? "element types" : "shapes") + " must agree " +
                         where + ", but " + who + " has " + formatShapes(a) + " on one path and " +
                         formatShapes(b) + " on the other")
                            .str()};
  if (doRanksAgree && !isAboutElements)
    error.message += "; for a size that changes, state it as '?', as in: var v<?> = ...";

  for (Value value : {first, second}) {
    if (Operation *widening = isAboutElements ? findWidening(value) : nullptr)
      error.note(widening->getLoc(), "f32 becomes f64 here");
    else if (Operation *source = value.getDefiningOp())
      error.note(source->getLoc(), "shape " + formatShapes(value.getType()) + " comes from here");
  }
  return error;
}

} // namespace toy
