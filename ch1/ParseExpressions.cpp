// Parses expressions, by precedence climbing.
#include "ch1/Parser.h"

namespace toy {

using enum TokenKind;

constexpr int ComparisonPrecedence = 3;

/// How tightly a binary operator binds; 0 for any other token.
static int getPrecedence(TokenKind kind) {
  if (kind == OrOr)
    return 1;
  if (kind == AndAnd)
    return 2;
  if (llvm::is_contained({Less, LessEqual, Greater, GreaterEqual, EqualEqual, NotEqual}, kind))
    return ComparisonPrecedence;
  if (kind == Plus || kind == Minus)
    return 4;
  return llvm::is_contained({Star, Slash, Percent, At}, kind) ? 5 : 0;
}

/// `a + b + c + ...` grows a deep tree without recursing, so the height is checked as it grows.
void Parser::addChild(ast::Expr &parent, ast::ExprPtr child) {
  parent.height = std::max(parent.height, child->height + 1);
  parent.children.push_back(std::move(child));
  checkDepth(parent.height - 1);
}

ast::ExprPtr Parser::parseExpression() {
  auto nesting = nest();
  return parseBinary(1);
}

// expr = unary { OPERATOR unary }
// Takes only operators that bind at least as tightly as `minPrecedence`.
ast::ExprPtr Parser::parseBinary(int minPrecedence) {
  ast::ExprPtr left = parseUnary();
  while (getPrecedence(current.kind) >= minPrecedence) {
    int precedence = getPrecedence(current.kind);
    auto binary = std::make_unique<ast::BinaryExpr>(current.getLoc());
    binary->op = advance().kind;
    binary->rightLoc = current.getLoc();
    addChild(*binary, std::move(left));
    addChild(*binary, parseBinary(precedence + 1));
    left = std::move(binary);
    if (precedence == ComparisonPrecedence && getPrecedence(current.kind) == precedence)
      failAt(current.getLoc(), "comparisons do not chain; write 'a < b && b < c'");
  }
  return left;
}

// unary = ( "-" | "!" ) unary | postfix
ast::ExprPtr Parser::parseUnary() {
  if (!at(Minus) && !at(Not))
    return parsePostfix();
  auto unary = std::make_unique<ast::UnaryExpr>(current.getLoc());
  unary->op = advance().kind;
  ast::ExprPtr operand;
  {
    auto nesting = nest();
    operand = parseUnary();
  }
  addChild(*unary, std::move(operand));
  return unary;
}

// postfix = primary { "." NAME | "[" index { "," index } "]" }
ast::ExprPtr Parser::parsePostfix() {
  ast::ExprPtr expr = parsePrimary();
  while (at(Dot) || at(LeftBracket)) {
    if (at(LeftBracket)) {
      expr = parseIndexOrLaunch(std::move(expr));
      continue;
    }
    advance();
    auto field = std::make_unique<ast::FieldExpr>(current.getLoc());
    field->name = expectName("field").text;
    addChild(*field, std::move(expr));
    expr = std::move(field);
  }
  return expr;
}

// launch = NAME "[" args "]" "(" args ")"
// That is an indexing until the "(" comes.
ast::ExprPtr Parser::parseIndexOrLaunch(ast::ExprPtr base) {
  auto index = std::make_unique<ast::IndexExpr>(expect(LeftBracket).getLoc());
  addChild(*index, std::move(base));
  parseList(RightBracket, [&] { addChild(*index, parseSubscript()); });

  const auto *kernel = dyn_cast<ast::VariableExpr>(&index->getBase());
  if (!kernel || !at(LeftParen))
    return index;
  auto launch = std::make_unique<ast::CallExpr>(kernel->loc);
  launch->callee = kernel->name;
  launch->gridRank = index->getSubscripts().size();
  for (ast::ExprPtr &size : llvm::drop_begin(index->children)) {
    if (isa<ast::SliceExpr, ast::EllipsisExpr>(*size))
      failAt(size->loc, "the grid of a launch takes sizes, not slices");
    addChild(*launch, std::move(size));
  }
  parseArguments(*launch);
  return launch;
}

// index = expr | [ expr ] ":" [ expr ] [ ":" [ expr ] ] | "..."
ast::ExprPtr Parser::parseSubscript() {
  if (at(Ellipsis))
    return std::make_unique<ast::EllipsisExpr>(advance().getLoc());
  ast::ExprPtr lower = at(Colon) ? nullptr : parseExpression();
  if (!at(Colon))
    return lower;
  auto slice = std::make_unique<ast::SliceExpr>(advance().getLoc());
  slice->hasLower = lower != nullptr;
  if (lower)
    addChild(*slice, std::move(lower));
  slice->hasUpper = !at(Comma) && !at(RightBracket) && !at(Colon);
  if (slice->hasUpper)
    addChild(*slice, parseExpression());
  slice->hasStep = consume(Colon) && !at(Comma) && !at(RightBracket);
  if (slice->hasStep)
    addChild(*slice, parseExpression());
  return slice;
}

// primary = NUMBER | STRING | NAME | call | "(" expr ")" | "[" elements "]" | "{" elements "}"
ast::ExprPtr Parser::parsePrimary() {
  Location loc = current.getLoc();
  if (at(Name))
    return parseNameOrCall();
  if (at(Number)) {
    auto number = std::make_unique<ast::NumberExpr>(loc);
    number->value = getNumberValue(advance());
    return number;
  }
  if (at(String)) {
    auto string = std::make_unique<ast::StringExpr>(loc);
    string->value = getStringValue(advance());
    return string;
  }
  if (consume(LeftParen)) {
    ast::ExprPtr inner = parseExpression();
    if (at(Comma) && !isInHeader)
      failAt(current.getLoc(), "Toy has no tuples; give sizes one by one, as in zeros(2, 3), and "
                               "several values as {a, b}");
    expect(RightParen);
    return inner;
  }
  if (consume(LeftBracket)) {
    auto literal = std::make_unique<ast::TensorLiteral>(loc);
    size_t codeTokens = tokenCount - dataTokenCount;
    parseList(RightBracket, [&] { addChild(*literal, parseExpression()); });
    constexpr unsigned MaxHeight = 10; // Eight axes, a sign and a number.
    if (literal->height <= MaxHeight && ast::getNumericLiteral(*literal))
      dataTokenCount = tokenCount - codeTokens;
    return literal;
  }
  // In `if x < { ... }` the `{` is the block, and the mistake is the missing operand.
  if (!at(LeftBrace) || (isInHeader && openBrackets <= bracketsBeforeHeader))
    failExpecting("an expression");
  advance();
  auto literal = std::make_unique<ast::StructLiteral>(loc);
  parseList(RightBrace, [&] { addChild(*literal, parseExpression()); });
  return literal;
}

// call = NAME "(" args ")" | gradient
ast::ExprPtr Parser::parseNameOrCall() {
  Token name = advance();
  if (!at(LeftParen)) {
    auto variable = std::make_unique<ast::VariableExpr>(name.getLoc());
    variable->name = name.text;
    return variable;
  }
  auto call = std::make_unique<ast::CallExpr>(name.getLoc());
  call->callee = name.text;
  parseArguments(*call);
  if (at(LeftParen) && (name.text == "grad" || name.text == "value_and_grad"))
    return parseGradient(*call);
  return call;
}

// gradient = ( "grad" | "value_and_grad" ) "(" NAME ")" "(" args ")"
// That is a plain call until the second "(" comes.
ast::ExprPtr Parser::parseGradient(const ast::CallExpr &head) {
  if (head.children.size() != 1 || !isa<ast::VariableExpr>(*head.children.front()))
    failAt(head.loc, "'" + head.callee +
                         "' takes just the name of a function; for a second derivative, define a "
                         "function that returns the first");
  auto call = std::make_unique<ast::CallExpr>(head.loc);
  call->transform = head.callee;
  call->callee = cast<ast::VariableExpr>(*head.children.front()).name;
  parseArguments(*call);
  return call;
}

// "(" [ argument { "," argument } ] ")"
void Parser::parseArguments(ast::Expr &call) {
  expect(LeftParen);
  if (!consume(RightParen))
    parseList(RightParen, [&] { addChild(call, parseArgument()); });
}

// argument = [ NAME "=" ] expr
ast::ExprPtr Parser::parseArgument() {
  // After `f(` and a lost `)`, the next line's `x = 1;` is a statement.
  bool isKeyword =
      at(Name) && next.kind == Equal && (!current.startsLine || previous.kind == Comma);
  if (!isKeyword)
    return parseExpression();
  auto keyword = std::make_unique<ast::KeywordExpr>(current.getLoc());
  keyword->name = advance().text;
  advance();
  addChild(*keyword, parseExpression());
  return keyword;
}

// elements = expr { "," expr }, and likewise for arguments, subscripts and parameters
void Parser::parseList(TokenKind closer, function_ref<void()> parseItem) {
  do
    parseItem();
  while (consume(Comma));
  if (!consume(closer))
    failMissing("',' or '" + getSpelling(closer) + "'");
}

} // namespace toy
