// Parses what stands at the top of a file: functions, structs, constants and imports.
#include "ch1/Parser.h"

namespace toy {

using enum TokenKind;

/// `host`, `device` and `kernel` are ordinary names unless a `def` follows.
bool Parser::isAtDeclaration() const {
  if (current.isWord("host") && next.isWord("device"))
    return Lexer(lexer).lex().kind == Def;
  if (current.isWord("host") || current.isWord("device") || current.isWord("kernel"))
    return next.kind == Def;
  // `def = 1;` is a misused word, not the start of a function.
  return (at(Def) || at(Struct)) && (depth == 0 || next.kind == Name || next.kind == Tilde);
}

void Parser::parseDeclaration(ast::File &file) {
  lacksBrace.reset();
  misalignedBrace = {};
  declarationStart = statementStart = current;
  try {
    if (at(Struct))
      file.structs.push_back(std::make_shared<ast::StructDecl>(parseStruct()));
    else if (isAtDeclaration())
      file.functions.push_back(std::make_shared<ast::FunctionDecl>(parseFunction()));
    else if (at(Var))
      file.constants.push_back(std::make_shared<ast::VarDecl>(parseConstant()));
    else if (isAtImport())
      file.imports.push_back(parseImport());
    else
      failExpecting("a declaration ('def' or 'struct')");
  } catch (SyntaxError) {
    skipToDeclaration();
  }
}

// import = "import" STRING ";"
ast::Import Parser::parseImport() {
  Location loc = advance().getLoc();
  std::string path = getStringValue(advance());
  expectSemicolon();
  return {loc, path};
}

// constant = "var" NAME "=" expr ";"
ast::VarDecl Parser::parseConstant() {
  ast::VarDecl constant = parseVariableName();
  expect(Equal);
  constant.initializer = parseExpression();
  expectSemicolon();
  return constant;
}

// function = [ target ] "def" NAME "(" [ param { "," param } ] ")" block
ast::FunctionDecl Parser::parseFunction() {
  ast::FunctionDecl function{.origin = origin};
  function.loc = current.getLoc();
  function.target = parseTarget();
  expect(Def);
  parseOrSkipHeader([&] {
    if (at(Tilde))
      failAt(current.getLoc(), "a destructor must be declared inside its struct");
    function.nameLoc = current.getLoc();
    function.name = expectName("function").text;
    expect(LeftParen);
    if (!consume(RightParen))
      parseList(RightParen, [&] { function.parameters.push_back(parseParameter()); });
  });
  function.body = parseBlock();
  return function;
}

// target = "host" | "device" | "host" "device" | "kernel"
ast::Target Parser::parseTarget() {
  if (at(Def))
    return ast::Target::Unstated;
  Token first = advance();
  if (first.isWord("host"))
    return consume(Name) ? ast::Target::HostDevice : ast::Target::Host;
  return first.isWord("device") ? ast::Target::Device : ast::Target::Kernel;
}

// param = [ STRUCT ] NAME
ast::VarDecl Parser::parseParameter() {
  ast::VarDecl parameter{.origin = origin};
  parameter.loc = current.getLoc();
  if (at(Name) && next.kind == Name)
    parameter.structName = advance().text;
  parameter.name = expectName("parameter").text;
  return parameter;
}

// struct = "struct" NAME "{" { field | destructor } "}"
ast::StructDecl Parser::parseStruct() {
  ast::StructDecl decl{.origin = origin};
  decl.loc = expect(Struct).getLoc();
  parseOrSkipHeader([&] { decl.name = expectName("struct").text; });
  parseUntilClosingBrace(advance(), [&] {
    parseOrSkipStatement([&] {
      if (isAtDeclaration())
        decl.destructors.push_back(parseDestructor(decl.name));
      else
        decl.fields.push_back(parseField());
    });
  });
  return decl;
}

// field = ( "var" | STRUCT ) NAME ";"
ast::VarDecl Parser::parseField() {
  if (!at(Var) && (!at(Name) || next.kind != Name))
    failExpecting("a field such as 'var x;', or a destructor");
  ast::VarDecl field = parseVariableName();
  expectSemicolon();
  return field;
}

// destructor = [ target ] "def" "~" NAME "(" ")" block
ast::FunctionDecl Parser::parseDestructor(StringRef structName) {
  ast::FunctionDecl destructor{.isDestructor = true, .origin = origin};
  destructor.loc = current.getLoc();
  destructor.target = parseTarget();
  expect(Def);
  parseOrSkipHeader([&] {
    destructor.nameLoc = expect(Tilde).getLoc();
    destructor.name = expectName("destructor").text;
    expect(LeftParen);
    expect(RightParen);
  });
  destructor.parameters.push_back(
      {.loc = destructor.nameLoc, .name = "self", .structName = structName, .origin = origin});
  destructor.body = parseBlock();
  return destructor;
}

} // namespace toy
