// Prints modules, functions, regions, and the default form of an operation.
#include "ch2/text/Printer.h"

#include "llvm/ADT/StringExtras.h"

namespace toy {

void print(Module &module, raw_ostream &os, const SourceManager *sources) {
  Printer(os, sources).printModule(module);
}

void Printer::printModule(Module &module) {
  os << "module {\n";
  indentation = 2;
  for (Operation &op : module.getGlobals())
    printOperation(op);
  for (Function function : module.getFunctions())
    printFunction(function);
  os << "}";
  printLocation({});
  os << "\n";
}

void Printer::printFunction(Function function) {
  Module *module = function.getParent();
  os.indent(indentation) << (module ? module->functionDialect : "toy") << ".func ";
  printSymbol(os << (function.isPrivate() ? "private " : ""), function.getName());
  printSignatureAndBody(function);
}

void Printer::printSignatureAndBody(Function function) {
  numbers.clear();
  counters.clear();
  os << "(";
  for (auto [i, type] : llvm::enumerate(function.getType().getInputs())) {
    os << (i > 0 ? ", " : "");
    if (!function.isDeclaration())
      *this << function.getArgument(i) << ": ";
    os << type;
    printAttributes(function.getArgAttrs(i));
    if (!function.isDeclaration())
      printLocation(function.getLoc());
  }
  os << ")";
  if (!function.getType().getResults().empty())
    printResultTypes(os << " -> ", function.getType().getResults());
  if (!function.getAttrs().empty()) {
    os << " attributes";
    printAttributes(function.getAttrs());
  }
  if (!function.isDeclaration())
    printRegion(function.getRegion(), /*printsArguments=*/false);
  printLocation(function.getLoc());
  os << "\n";
}

void Printer::printRegion(Region &region, bool printsArguments) {
  Block &block = region.getBlock();
  os << " {\n";
  if (printsArguments && block.getNumArguments() > 0) {
    os.indent(indentation) << "^bb0(";
    llvm::interleaveComma(block.getArguments(), os,
                          [&](Value argument) { *this << argument << ": " << argument.getType(); });
    os << "):\n";
  }
  indentation += 2;
  for (Operation &op : block)
    printOperation(op);
  indentation -= 2;
  os.indent(indentation) << "}";
}

void Printer::printOperation(Operation &op) {
  os.indent(indentation);
  if (op.getNumResults() > 0)
    *this << op.getResults() << " = ";
  os << op.getName();
  if (const OpSyntax *syntax = op.getDefinition().syntax)
    syntax->print(*this, op);
  else
    printDefaultForm(op);
  printLocation(op.getLoc());
  os << "\n";
}

void Printer::printLocation(Location loc) {
  if (!sources)
    return;
  SourcePosition position = sources->getPosition(loc);
  if (position.line == 0) {
    os << " loc(unknown)";
    return;
  }
  printQuoted(os << " loc(", position.file);
  os << ":" << position.line << ":" << position.column << ")";
}

// name operands attributes [ ":" types ] regions
void Printer::printDefaultForm(Operation &op) {
  const OpDefinition &definition = op.getDefinition();
  SmallVector<Type> operandTypes = getTypes(op.getOperands());
  if (!operandTypes.empty())
    *this << " " << op.getOperands();
  printAttributes(op.getAttrs());

  auto isResultType = [&](Type type) { return type == op.getResult().getType(); };
  if (definition.results.isExactly(0))
    *this << (operandTypes.empty() ? "" : " : ") << operandTypes;
  else if (definition.results.isExactly(1) && llvm::all_of(operandTypes, isResultType))
    os << " : " << op.getResult().getType();
  else
    printFunctionalType(op);

  for (auto [i, region] : llvm::enumerate(op.getRegions())) {
    if (i > 0)
      os << " " << definition.betweenRegions;
    printRegion(region);
  }
}

void Printer::printAttributes(const AttributeList &attributes, ArrayRef<StringRef> elided) {
  bool isFirst = true;
  for (const NamedAttribute &entry : attributes) {
    if (llvm::is_contained(elided, entry.name))
      continue;
    os << (std::exchange(isFirst, false) ? " {" : ", ") << entry.name;
    if (!entry.value.isa<UnitAttr>())
      os << " = " << entry.value;
  }
  os << (isFirst ? "" : "}");
}

void Printer::printFunctionalType(Operation &op) {
  printSignature(os << " : ", getTypes(op.getOperands()), getTypes(op.getResults()));
}

std::string Printer::getStem(Value value) {
  Operation *op = value.getDefiningOp();
  Operation *owner = op ? op : value.getParentBlock()->getParentOp();
  auto *suggest = owner ? owner->getDefinition().suggestName : nullptr;
  std::string stem = suggest ? suggest(value) : "";
  return stem.empty() && !op ? "arg" : stem;
}

unsigned Printer::getNumber(Value value, StringRef stem) {
  auto [entry, isNew] = numbers.try_emplace(value);
  if (isNew)
    entry->second = counters[stem]++;
  return entry->second;
}

Printer &Printer::operator<<(Value value) {
  std::string stem = getStem(value);
  os << "%" << stem;
  if (stem.empty() || stem == "arg")
    os << getNumber(value, stem);
  // An argument's name ends with its region, but two results may be in sight at once.
  else if (unsigned number = value.getDefiningOp() ? getNumber(value, stem) : 0)
    os << "_" << number;
  return *this;
}

Printer &Printer::operator<<(const Values &values) {
  llvm::interleaveComma(values, os, [&](Value value) { *this << value; });
  return *this;
}

Printer &Printer::operator<<(const SmallVector<Type> &types) {
  llvm::interleaveComma(types, os);
  return *this;
}

void printCall(Printer &printer, Operation &op) {
  printSymbol(printer.getStream() << " ", op.get(attr::Callee));
  printer << "(" << op.getOperands() << ")";
  printer.printAttributes(op.getAttrs(), {attr::Callee});
  printer.printFunctionalType(op);
}

} // namespace toy
