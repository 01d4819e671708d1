// Each custom form as a pair: a function that prints it, and its mirror, which reads it.
#include "ch2/dialect/OpSyntax.h"

#include "ch2/dialect/Ops.h"
#include "ch2/dialect/Subscripts.h"
#include "ch2/text/Printer.h"
#include "ch2/text/Reader.h"

namespace toy {

constexpr OpSyntax ConstantSyntax{
    [](Printer &printer, Operation &op) { printer << " " << op.getAttrs().get("value"); },
    [](Reader &reader, OperationState &state) {
      if (!reader.isAt("dense"))
        reader.failHere("expected 'dense<...>'");
      auto value = reader.readAttribute().cast<DenseElementsAttr>();
      state.attributes.set("value", value);
      state.resultTypes = {value.getType()};
    }};

/// `%0 : T` between `open` and `close`, and then `to U`.
static void readConversion(Reader &reader, OperationState &state, StringRef open, StringRef close) {
  reader.expect(open);
  state.operands = {reader.readOperand()};
  reader.expect(":");
  reader.readTypeOf(state.operands.front());
  reader.expect(close);
  reader.expect("to");
  state.resultTypes = {reader.readType()};
}

static void printConversion(Printer &printer, Operation &op, StringRef open, StringRef close) {
  printer << open << op.getOperand(0) << " : " << op.getOperand(0).getType() << close << " to "
          << op.getResult().getType();
}

constexpr OpSyntax CastSyntax{
    [](Printer &printer, Operation &op) { printConversion(printer, op, " ", ""); },
    [](Reader &reader, OperationState &state) { readConversion(reader, state, "", ""); }};

constexpr OpSyntax ConversionSyntax{
    [](Printer &printer, Operation &op) { printConversion(printer, op, "(", ")"); },
    [](Reader &reader, OperationState &state) { readConversion(reader, state, "(", ")"); }};

static void readCall(Reader &reader, OperationState &state) {
  state.attributes.set("callee", StringAttr::get(reader.getContext(), reader.readSymbol()));
  reader.expect("(");
  reader.readList(")", [&] { state.operands.push_back(reader.readOperand()); });
  reader.readAttributes(state.attributes);
  reader.readFunctionalType(state);
}

constexpr OpSyntax CallSyntax{printCall, readCall};

static void printSubscripted(Printer &printer, Operation &op) {
  printer << " " << op.getOperand(0) << "[";
  llvm::interleaveComma(getSubscripts(op), printer.getStream(), [&](const Subscript &subscript) {
    if (subscript.lower)
      printer << op.getOperand(*subscript.lower);
    if (subscript.kind != SubscriptKind::Index)
      printer << (subscript.kind == SubscriptKind::Window ? " size " : ":");
    if (subscript.upper)
      printer << op.getOperand(*subscript.upper);
  });
  printer << "]";
  if (op.is(ops::Update))
    printer << " = " << op.getOperand(1);
  printer << " : " << op.getOperand(0).getType() << " -> " << op.getResult().getType();
}

static SubscriptKind readSubscript(Reader &reader, Values &operands) {
  auto readBound = [&] {
    if (!reader.isAt("%"))
      return false;
    operands.push_back(reader.readOperand());
    return true;
  };
  bool hasLower = readBound();
  if (hasLower && reader.consumeWord("size")) {
    operands.push_back(reader.readOperand());
    return SubscriptKind::Window;
  }
  if (hasLower && !reader.isAt(":"))
    return SubscriptKind::Index;
  reader.expect(":");
  return getSliceKind(hasLower, readBound());
}

static void readSubscripted(Reader &reader, OperationState &state, bool isUpdate) {
  state.operands = {reader.readOperand()};
  std::string kinds;
  reader.expect("[");
  reader.readList("]", [&] { kinds += char(readSubscript(reader, state.operands)); });
  state.attributes.set("subscripts", StringAttr::get(reader.getContext(), kinds));
  if (isUpdate) {
    reader.expect("=");
    state.operands.insert(state.operands.begin() + 1, reader.readOperand());
  }
  reader.expect(":");
  reader.readTypeOf(state.operands.front());
  reader.expect("->");
  state.resultTypes = {reader.readType()};
}

constexpr OpSyntax SliceSyntax{printSubscripted, [](Reader &reader, OperationState &state) {
                                 readSubscripted(reader, state, /*isUpdate=*/false);
                               }};

constexpr OpSyntax UpdateSyntax{printSubscripted, [](Reader &reader, OperationState &state) {
                                  readSubscripted(reader, state, /*isUpdate=*/true);
                                }};

} // namespace toy
