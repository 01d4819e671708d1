// Parses statements. The first token, or the first two, tell which kind is ahead.
#include "ch1/Parser.h"
#include "common/runtime/Checks.h"

namespace toy {

using enum TokenKind;

// block = "{" { statement } "}"
ast::BlockPtr Parser::parseBlock() {
  auto nesting = nest();
  Token open = expect(LeftBrace);
  auto block = std::make_unique<ast::BlockStmt>(open.getLoc());
  block->endLoc = parseUntilClosingBrace(open, [&] { parseStatementInto(block->statements); });
  return block;
}

void Parser::parseStatementInto(std::vector<ast::StmtPtr> &statements) {
  if (!consume(Semicolon))
    parseOrSkipStatement([&] { statements.push_back(parseStatement()); });
}

// statement = variable | unpacking | if | for | while | jump | return | block | assignment
//           | expr ";"
ast::StmtPtr Parser::parseStatement() {
  if (at(Var) || (at(Name) && next.kind == Name))
    return parseVariable();
  if (at(If))
    return parseIf();
  if (at(For))
    return parseFor();
  if (at(While))
    return parseWhile();
  if (at(Break) || at(Continue))
    return parseJump();
  if (at(Return))
    return parseReturn();
  if (at(LeftBrace))
    return parseBlock();
  return parseAssignmentOrExpression();
}

// ( "var" | STRUCT ) NAME
ast::VarDecl Parser::parseVariableName() {
  ast::VarDecl variable{.origin = origin};
  variable.loc = current.getLoc();
  if (!consume(Var))
    variable.structName = advance().text;
  variable.name = expectName("variable").text;
  return variable;
}

// variable = ( "var" NAME [ shape ] | STRUCT NAME ) "=" expr ";"
ast::StmtPtr Parser::parseVariable() {
  auto declaration = std::make_unique<ast::DeclarationStmt>(current.getLoc());
  ast::VarDecl &variable = declaration->variable;
  variable = parseVariableName();
  if (variable.structName.empty() && at(Comma))
    return parseUnpacking(std::move(variable));
  if (variable.structName.empty() && at(Less))
    variable.shape = parseShape();
  expect(Equal);
  variable.initializer = parseExpression();
  expectSemicolon();
  return declaration;
}

// unpacking = "var" NAME "," NAME { "," NAME } "=" expr ";"
ast::StmtPtr Parser::parseUnpacking(ast::VarDecl first) {
  std::vector<ast::VarDecl> variables;
  variables.push_back(std::move(first));
  while (consume(Comma))
    variables.push_back(
        {.loc = current.getLoc(), .name = expectName("variable").text, .part = variables.size()});
  auto unpacking = std::make_unique<ast::UnpackStmt>(expect(Equal).getLoc());
  unpacking->value = parseOneValue();
  for (ast::VarDecl &variable : variables)
    variable.whole = unpacking->value.get();
  unpacking->variables = std::move(variables);
  expectSemicolon();
  return unpacking;
}

// unpacking = place "," place { "," place } "=" expr ";"
ast::StmtPtr Parser::parseUnpacking(ast::ExprPtr first) {
  std::vector<ast::ExprPtr> places;
  places.push_back(std::move(first));
  while (consume(Comma))
    checkPlace(*places.emplace_back(parseExpression()));
  auto unpacking = std::make_unique<ast::UnpackStmt>(expect(Equal).getLoc());
  unpacking->places = std::move(places);
  unpacking->value = parseOneValue();
  expectSemicolon();
  return unpacking;
}

ast::ExprPtr Parser::parseOneValue() {
  ast::ExprPtr value = parseExpression();
  if (at(Comma))
    failAt(current.getLoc(), "several values go between braces, as in {a, b}");
  return value;
}

void Parser::checkPlace(const ast::Expr &place) {
  if (!ast::getPlaceRoot(place))
    failAt(current.getLoc(), "only a variable, or an element or field of one, can be assigned");
}

// size = NUMBER | "?"
int64_t Parser::parseSize(ArrayRef<int64_t> before) {
  if (current.text == "?") {
    if (llvm::is_contained(before, Dynamic))
      failAt(current.getLoc(), "a stated shape can have only one '?'");
    advance();
    return Dynamic;
  }
  if (!at(Number))
    failExpecting("a number for the dimension, or '?'");
  double size = getNumberValue(current);
  double count = size;
  for (int64_t other : before)
    count *= other == Dynamic || other == 0 ? 1 : double(other);
  if (count > double(MaxElements))
    failAt(current.getLoc(), "dimension " + current.text + " makes this larger than any memory");
  if (!runtime::isWhole(size))
    failAt(current.getLoc(), "dimension " + current.text + " is not a whole number");
  advance();
  return int64_t(size);
}

// shape = "<" [ size { "," size } ] ">"
SmallVector<int64_t, 4> Parser::parseShape() {
  SmallVector<int64_t, 4> shape;
  expect(Less);
  while (!at(Greater) && !at(GreaterEqual)) {
    if (!shape.empty() && !consume(Comma))
      failMissing("',' or '>'");
    shape.push_back(parseSize(shape));
  }
  // In `var a<2>=...` the lexer saw `>=`. Take the `>` and leave the `=`.
  if (at(GreaterEqual))
    current = {Equal, current.text.drop_front()};
  else
    advance();
  return shape;
}

// if = "if" expr block [ "else" ( if | block ) ]
ast::StmtPtr Parser::parseIf() {
  auto branch = std::make_unique<ast::IfStmt>(expect(If).getLoc());
  parseOrSkipHeader([&] { branch->condition = parseExpression(); });
  branch->thenBlock = parseBlock();
  if (!consume(Else))
    return branch;
  if (at(If)) {
    auto nesting = nest();
    branch->elseBlock = std::make_unique<ast::BlockStmt>(current.getLoc());
    branch->elseBlock->statements.push_back(parseIf());
    branch->elseBlock->endLoc = previous.getLoc();
  } else {
    branch->elseBlock = parseBlock();
  }
  return branch;
}

// for = "for" NAME "in" "range" "(" expr [ "," expr [ "," expr ] ] ")" block
ast::StmtPtr Parser::parseFor() {
  auto loop = std::make_unique<ast::ForStmt>(expect(For).getLoc());
  parseOrSkipHeader([&] {
    loop->variable.loc = current.getLoc();
    loop->variable.name = expectName("loop variable").text;
    expectWord("in");
    expectWord("range");
    expect(LeftParen);
    loop->upper = parseExpression();
    if (consume(Comma))
      loop->lower = std::exchange(loop->upper, parseExpression());
    if (consume(Comma))
      loop->step = parseExpression();
    expect(RightParen);
  });
  loop->body = parseBlock();
  return loop;
}

// while = "while" expr block
ast::StmtPtr Parser::parseWhile() {
  auto loop = std::make_unique<ast::WhileStmt>(expect(While).getLoc());
  parseOrSkipHeader([&] { loop->condition = parseExpression(); });
  loop->body = parseBlock();
  return loop;
}

// jump = ( "break" | "continue" ) ";"
ast::StmtPtr Parser::parseJump() {
  auto jump = std::make_unique<ast::JumpStmt>(current.getLoc());
  jump->word = advance().kind;
  expectSemicolon();
  return jump;
}

// return = "return" [ expr ] ";"
ast::StmtPtr Parser::parseReturn() {
  auto exit = std::make_unique<ast::ReturnStmt>(expect(Return).getLoc());
  if (!at(Semicolon) && !at(RightBrace) && !at(EndOfFile))
    exit->value = parseOneValue();
  expectSemicolon();
  return exit;
}

// assignment = place ( "=" | "+=" | "-=" | "*=" | "/=" ) expr ";"
// A place looks like any expression until the operator comes, so it is parsed as one.
ast::StmtPtr Parser::parseAssignmentOrExpression() {
  Location start = current.getLoc();
  ast::ExprPtr expr = parseExpression();
  if (at(Comma) && ast::getPlaceRoot(*expr))
    return parseUnpacking(std::move(expr));
  if (!llvm::is_contained({Equal, PlusEqual, MinusEqual, StarEqual, SlashEqual}, current.kind)) {
    auto plain = std::make_unique<ast::ExprStmt>(start);
    plain->expr = std::move(expr);
    expectSemicolon();
    return plain;
  }
  checkPlace(*expr);
  auto assignment = std::make_unique<ast::AssignStmt>(current.getLoc());
  assignment->op = advance().kind;
  assignment->place = std::move(expr);
  assignment->value = parseExpression();
  expectSemicolon();
  return assignment;
}

} // namespace toy
