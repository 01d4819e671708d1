// Prints each operation as mlir-opt expects it.
#include "ch2/text/Printer.h"
#include "ch5/dialect/LoopOps.h"

#include "llvm/ADT/StringExtras.h"

#include <cmath>

namespace toy::syntax {

const OpSyntax Constant{[](Printer &printer, Operation &op) {
  std::optional<double> number = getFloatConstant(op.getResult());
  if (number && !std::isfinite(*number) &&
      getElementType(op.getResult().getType()) == ElementType::F32)
    printer << " 0x" << llvm::utohexstr(llvm::bit_cast<uint32_t>(float(*number)));
  else if (number)
    printFloat(printer.getStream() << " ", *number);
  else
    printer << " " << op.getAttrs().get(attr::Value);
  printer << " : " << op.getResult().getType();
}};

const OpSyntax Arithmetic{[](Printer &printer, Operation &op) {
  printer << " " << op.getOperands() << " : ";
  if (op.is(arith::Select) && op.getOperand().getType().isa<VectorType>())
    printer << op.getOperand().getType() << ", ";
  printer << op.getResult().getType();
}};

const OpSyntax Extract{[](Printer &printer, Operation &op) {
  printer << " " << op.getOperand() << "[" << op.get(attr::Lane)
          << "] : " << op.getResult().getType() << " from " << op.getOperand().getType();
}};

const OpSyntax Comparison{[](Printer &printer, Operation &op) {
  constexpr StringLiteral Names[] = {"oeq", "une", "olt", "ole", "ogt",
                                     "oge", "eq",  "slt", "uge", "ne"};
  printer << " " << Names[size_t(getPredicate(op))] << ", " << op.getOperands() << " : "
          << op.getOperand().getType();
}};

const OpSyntax Allocation{[](Printer &printer, Operation &op) {
  printer << "(" << op.getOperands() << ")";
  printer.printAttributes(op.getAttrs(), {});
  printer << " : " << op.getResult().getType();
}};

const OpSyntax Dim{[](Printer &printer, Operation &op) {
  printer << " " << op.getOperands() << " : " << op.getOperand().getType();
}};

const OpSyntax Access{[](Printer &printer, Operation &op) {
  bool isStore = op.getNumResults() == 0;
  Value element = isStore ? op.getOperand(StoreOp::Element) : op.getResult();
  Values place = isStore ? op.getOperands(StoreOp::Buffer) : op.getOperands(LoadOp::Buffer);
  Value buffer = place.front();
  if (isStore)
    printer << " " << element << ",";
  printer << " " << buffer << "[" << Values(llvm::drop_begin(place)) << "]"
          << (op.getAttr(attr::Nontemporal) ? " {nontemporal = true}" : "") << " : "
          << buffer.getType();
  if (element.getType().isa<VectorType>())
    printer << ", " << element.getType();
}};

const OpSyntax Prefetch{[](Printer &printer, Operation &op) {
  printer << " " << op.getOperand() << "[" << op.getOperands(LoadOp::Indices)
          << "], read, locality<2>, data : " << op.getOperand().getType();
}};

const OpSyntax Copy{[](Printer &printer, Operation &op) {
  Type type = op.getOperand().getType();
  printer << " " << op.getOperands() << " : " << type << " to " << type;
}};

const OpSyntax Global{[](Printer &printer, Operation &op) {
  auto value = op.getAttr(attr::Elements);
  raw_ostream &os = printer.getStream();
  printSymbol(os << " \"private\" constant ", op.get(attr::GlobalName));
  printContents(os << " : memref", value.getType());
  value.printElements(os << " = ");
}};

const OpSyntax GetGlobal{[](Printer &printer, Operation &op) {
  printSymbol(printer.getStream() << " ", op.get(attr::GlobalName));
  printer << " : " << op.getResult().getType();
}};

const OpSyntax Flatten{[](Printer &printer, Operation &op) {
  Type flat = op.getResult().getType();
  printer << " " << op.getOperand() << " to offset: [0], sizes: [";
  if (isDynamic(flat))
    printer << op.getOperand(1);
  else
    printer << getShapeOf(flat).front();
  printer << "], strides: [1] : " << op.getOperand().getType() << " to " << flat;
}};

const OpSyntax View{[](Printer &printer, Operation &op) {
  printer << " " << op.getOperands() << " : " << getTypes(op.getOperands()) << " to "
          << op.getResult().getType();
}};

static void printResultArrow(Printer &printer, Operation &op) {
  if (op.getNumResults() > 0)
    printer << " -> (" << getTypes(op.getResults()) << ")";
}

/// `(%arg0 = %1, %arg1 = %2)`
static void printInitializers(Printer &printer, ArrayRef<Value> arguments,
                              ArrayRef<Value> initial) {
  for (size_t i = 0; i < arguments.size(); ++i)
    printer << (i == 0 ? "(" : ", ") << arguments[i] << " = " << initial[i];
  printer << (arguments.empty() ? "" : ")");
}

const OpSyntax If{[](Printer &printer, Operation &op) {
  printer << " " << op.getOperand();
  printResultArrow(printer, op);
  printer.printRegion(op.getRegion(0));
  if (op.getNumResults() > 0 || !llvm::hasSingleElement(op.getBody(1)))
    (printer << " else").printRegion(op.getRegion(1));
}};

const OpSyntax For{[](Printer &printer, Operation &op) {
  printer << " " << op.getBody().getArgument(0) << " = " << op.getOperand(scf::ForOp::Lower)
          << " to " << op.getOperand(scf::ForOp::Upper) << " step "
          << op.getOperand(scf::ForOp::Step) << (op.getNumResults() > 0 ? " iter_args" : "");
  printInitializers(printer, op.getBody().getArguments(1), op.getOperands(scf::ForOp::Inits));
  printResultArrow(printer, op);
  printer.printRegion(op.getRegion(), /*printsArguments=*/false);
}};

const OpSyntax While{[](Printer &printer, Operation &op) {
  printInitializers(printer << (op.getNumOperands() > 0 ? " " : ""), op.getBody(0).getArguments(),
                    op.getOperands());
  printer.printFunctionalType(op);
  printer.printRegion(op.getRegion(0), /*printsArguments=*/false);
  (printer << " do").printRegion(op.getRegion(1));
}};

const OpSyntax Condition{[](Printer &printer, Operation &op) {
  printer << "(" << op.getOperand() << ")";
  if (Values carried = op.getOperands(ConditionOp::Carried); !carried.empty())
    printer << " " << carried << " : " << getTypes(carried);
}};

const OpSyntax Parallel{[](Printer &printer, Operation &op) {
  printer << " (" << op.getBody().getArgument(0) << ") = (" << op.getOperand(scf::ForOp::Lower)
          << ") to (" << op.getOperand(scf::ForOp::Upper) << ") step ("
          << op.getOperand(scf::ForOp::Step) << ")";
  printer.printRegion(op.getRegion(), /*printsArguments=*/false);
}};

const OpSyntax ExecuteRegion{[](Printer &printer, Operation &op) {
  printResultArrow(printer, op);
  printer.printRegion(op.getRegion());
}};

} // namespace toy::syntax
