// Reads modules, functions, regions and operations.
#include "ch2/text/Reader.h"

#include "ch2/ir/Verifier.h"
#include "common/Diagnostics.h"

namespace toy {

LogicalResult readModule(StringRef text, const Dialect &dialect, Module &module,
                         Diagnostics &diagnostics, SourceManager *sources) {
  try {
    Reader reader(text, dialect, module);
    reader.readModule();
    reader.redirectLocations(sources);
  } catch (const LocatedError &error) {
    return diagnostics.error(error.loc, error.what());
  }
  return verify(module, diagnostics);
}

// file = { alias } ( "module" "{" { function } "}" | { function } ) { alias }
void Reader::readModule() {
  auto readAliases = [&] {
    while (readLocationAlias())
      continue;
  };
  readAliases();
  bool isWrapped = consumeWord("module");
  if (isWrapped)
    expect("{");
  while (isWrapped ? !consume("}") : !isAtEnd()) {
    readFunction();
    readAliases();
  }
  readTrailingLocation();
  readAliases();
  if (!isAtEnd())
    failHere("expected the end of the file after the module");
}

// function = "toy.func" [ "private" ] SYMBOL "(" arguments ")" [ "->" types ]
//            [ "attributes" attributes ] "{" { operation } "}"
void Reader::readFunction() {
  Location loc = getLoc();
  if (isAt("func.func") || isAt("memref.global"))
    failHere("this is loop-level IR, which toyc writes but does not read");
  expect("toy.func");
  bool isPrivate = consumeWord("private");
  std::string name = readSymbol();
  if (module.lookup(name))
    throw LocatedError(loc, "function '" + name + "' is defined twice");
  if (!isPrivate && name.starts_with("toy_"))
    throw LocatedError(loc, "public names that start with 'toy_' belong to the run-time library");
  Function function =
      Function::create(getContext(), loc, name, FunctionType::get(getContext(), {}, {}));
  module.push_back(function);
  function.setPrivate(isPrivate);

  values.clear();
  definedNames.clear();
  Block &body = function.addEntryBlock();
  std::vector<AttributeList> argumentAttributes;
  expect("(");
  readList(")", [&] {
    StringRef argument = readValueName();
    expect(":");
    define(argument, body.addArgument(readType()));
    readAttributes(argumentAttributes.emplace_back());
    readTrailingLocation();
  });
  function.setType(getTypes(body.getArguments()),
                   consume("->") ? readResultTypes() : SmallVector<Type>());
  for (auto [i, attributes] : llvm::enumerate(argumentAttributes))
    function.getArgAttrs(i) = attributes;
  if (consumeWord("attributes"))
    readAttributes(function.getAttrs());
  expect("{");
  readOperationsInto(body);
  readTrailingLocation(loc);
}

// region = "{" [ "^" NAME [ "(" arguments ")" ] ":" ] { operation } "}"
void Reader::readRegion(Region &region) {
  size_t outerNames = definedNames.size();
  Block &block = region.emplaceBlock();
  expect("{");
  if (consume("^")) {
    readWord();
    if (consume("("))
      readList(")", [&] {
        StringRef argument = readValueName();
        expect(":");
        define(argument, block.addArgument(readType()));
        readTrailingLocation();
      });
    expect(":");
  }
  nest([&] { readOperationsInto(block); });
  for (; definedNames.size() > outerNames; definedNames.pop_back())
    values.erase(definedNames.back());
}

void Reader::readOperationsInto(Block &block) {
  while (!consume("}")) {
    if (isAtEnd())
      failHere("expected '}'");
    readOperation(block);
  }
}

// operation = [ VALUE { "," VALUE } "=" ] ( STRING generic-form | NAME custom-form )
void Reader::readOperation(Block &block) {
  constexpr size_t TokensForOne = 2;
  if (++operationCount > getTokenLimit() / TokensForOne)
    failHere(describeTokenLimit() + ", and an operation counts as two");
  SmallVector<StringRef> names;
  if (isAt("%"))
    readList("=", [&] { names.push_back(readValueName()); });

  Location loc = getLoc();
  bool isGeneric = isAt("\"");
  const OpDefinition &definition = readOperationName(isGeneric);
  OperationState state;
  if (isGeneric)
    readGenericForm(state);
  else if (definition.syntax)
    definition.syntax->read(*this, state);
  else
    readDefaultForm(definition, state);
  readTrailingLocation(loc);

  std::string quoted = ("'" + definition.name + "'").str();
  if (!names.empty() && names.size() != state.resultTypes.size())
    throw LocatedError(loc, quoted + " has " + countOf(state.resultTypes.size(), "result") +
                                ", not " + std::to_string(names.size()));
  if (state.regions.size() != definition.regions)
    throw LocatedError(loc, quoted + " needs " + countOf(definition.regions, "region"));

  Operation *op =
      Operation::create(definition, loc, state.operands, state.resultTypes, state.attributes);
  block.insert(block.end(), op);
  for (auto [region, read] : llvm::zip(op->getRegions(), state.regions))
    region.takeBody(read);
  for (auto [name, result] : llvm::zip(names, op->getResults()))
    define(name, result);
}

const OpDefinition &Reader::readOperationName(bool isGeneric) {
  Location loc = getLoc();
  std::string name = isGeneric ? readString() : readWord().str();
  if (const OpDefinition *definition = dialect.ops.lookup(name))
    return *definition;
  if (name.starts_with("toy.struct") && !dialect.types.contains("toy.struct"))
    throw LocatedError(loc, describeLaterFeature("structs", 3));
  if (name == "toy.launch" || name == "toy.thread")
    throw LocatedError(loc, describeLaterFeature("targets and kernels", 7));
  throw LocatedError(loc, "unknown operation '" + name + "'");
}

// generic-form = "(" operands ")" [ "<" attributes ">" ] [ "(" regions ")" ] attributes ":" type
void Reader::readGenericForm(OperationState &state) {
  expect("(");
  readList(")", [&] { state.operands.push_back(readOperand()); });
  if (consume("<")) {
    readAttributes(state.attributes);
    expect(">");
  }
  if (consume("("))
    readList(")", [&] { readRegion(state.regions.emplace_back()); });
  readAttributes(state.attributes);
  readFunctionalType(state);
}

// The mirror of Printer::printDefaultForm.
void Reader::readDefaultForm(const OpDefinition &definition, OperationState &state) {
  if (isAt("%"))
    do
      state.operands.push_back(readOperand());
    while (consume(","));
  readAttributes(state.attributes);

  if (definition.results.isExactly(0)) {
    for (auto [i, operand] : llvm::enumerate(state.operands)) {
      expect(i == 0 ? ":" : ",");
      readTypeOf(operand);
    }
  } else if (Scanner ahead = *this; ahead.consume(":") && ahead.isAt("(")) {
    readFunctionalType(state);
  } else {
    expect(":");
    Location loc = getLoc();
    state.resultTypes = {readType()};
    for (Value operand : state.operands)
      if (operand.getType() != state.resultTypes.front())
        throw LocatedError(loc, "an operand has another type; write '(T, U) -> V'");
  }

  for (unsigned i = 0; i < definition.regions; ++i) {
    if (i > 0)
      expect(definition.betweenRegions);
    readRegion(state.regions.emplace_back());
  }
}

void Reader::readFunctionalType(OperationState &state) {
  expect(":");
  expect("(");
  for (auto [i, operand] : llvm::enumerate(state.operands)) {
    if (i > 0)
      expect(",");
    readTypeOf(operand);
  }
  expect(")");
  expect("->");
  state.resultTypes = readResultTypes();
}

void Reader::readTypeOf(Value value) {
  Location loc = getLoc();
  if (readType() == value.getType())
    return;
  std::string message = "this operand was defined with the type ";
  llvm::raw_string_ostream(message) << value.getType();
  throw LocatedError(loc, message);
}

StringRef Reader::readValueName() {
  expect("%");
  return readWord();
}

Value Reader::readOperand() {
  Location loc = getLoc();
  StringRef name = readValueName();
  if (Value value = values.lookup(name))
    return value;
  throw LocatedError(loc, "value '%" + name.str() + "' is not defined");
}

void Reader::define(StringRef name, Value value) {
  if (!values.try_emplace(name, value).second)
    throw LocatedError(Location::getFromPointer(name.begin()),
                       "value '%" + name.str() + "' is defined twice");
  definedNames.push_back(name);
}

} // namespace toy
