// Chapter 1's part of --explore: the tokens, the tree, and the text that each node covers.
#include "ch1/tools/Tools1.h"

#include "ch1/AST.h"
#include "ch1/Lexer.h"
#include "ch1/Parser.h"
#include "common/tools/Page.h"

#include "llvm/Support/Format.h"

namespace toy {
namespace {

/// A node knows only one place in it, such as its operator. Its ends are found from its children,
/// and from the brackets among the tokens.
class SpanFinder {
public:
  SpanFinder(ArrayRef<Token> tokens, explore::Page &page);

  void visit(const ast::File &file);

private:
  /// The numbers of two tokens.
  struct Range {
    size_t first;
    size_t last;
  };

  Range visit(const ast::Expr &expr);
  void visit(const ast::Stmt &stmt);
  size_t findToken(Location loc) const;
  size_t findNext(size_t from, TokenKind kind) const;
  void add(Range range) {
    page.spans.push_back({tokens[range.first].getLoc(), tokens[range.last].getEndLoc()});
  }

  ArrayRef<Token> tokens;
  explore::Page &page;
  std::vector<int> depths = {0}; // How many brackets are open before each token.
};

SpanFinder::SpanFinder(ArrayRef<Token> tokens, explore::Page &page) : tokens(tokens), page(page) {
  using enum TokenKind;
  for (const Token &token : tokens)
    depths.push_back(depths.back() +
                     int(llvm::is_contained({LeftParen, LeftBracket, LeftBrace}, token.kind)) -
                     int(llvm::is_contained({RightParen, RightBracket, RightBrace}, token.kind)));
}

size_t SpanFinder::findToken(Location loc) const {
  auto isBefore = [&](const Token &token) { return token.text.begin() < loc.getPointer(); };
  return llvm::partition_point(tokens, isBefore) - tokens.begin();
}

/// The next token of this kind that leaves no more brackets open than there are at `from`.
size_t SpanFinder::findNext(size_t from, TokenKind kind) const {
  size_t found = from;
  while (tokens[found].kind != kind || depths[found + 1] > depths[from])
    ++found;
  return found;
}

SpanFinder::Range SpanFinder::visit(const ast::Expr &expr) {
  size_t own = findToken(expr.loc);
  Range range{own, own};
  size_t spansBefore = page.spans.size();
  for (const ast::ExprPtr &child : expr.children) {
    Range inner = visit(*child);
    range = {std::min(range.first, inner.first), std::max(range.last, inner.last)};
  }
  if (const auto *call = dyn_cast<ast::CallExpr>(&expr)) {
    size_t close = findNext(own, TokenKind::RightParen);
    range.last = std::max(range.last,
                          call->isGradient() ? findNext(close + 1, TokenKind::RightParen) : close);
  }
  while (depths[range.first] > depths[own])
    --range.first;
  while (depths[range.last + 1] > depths[own])
    ++range.last;

  // What gets no operation of its own counts as part of whatever uses it.
  if (ast::getNumericLiteral(expr))
    page.spans.resize(spansBefore);
  if (!isa<ast::VariableExpr, ast::StringExpr, ast::SliceExpr, ast::EllipsisExpr, ast::KeywordExpr>(
          expr))
    add(range);
  return range;
}

void SpanFinder::visit(const ast::Stmt &stmt) {
  size_t own = findToken(stmt.loc);
  size_t first = own;
  for (const ast::Expr *expr : ast::getExpressions(stmt))
    first = std::min(first, visit(*expr).first);
  for (const ast::VarDecl &variable : ast::getDeclared(stmt))
    first = std::min(first, findToken(variable.loc));
  while (depths[first] > depths[own])
    --first;

  if (const auto *branch = dyn_cast<ast::IfStmt>(&stmt))
    add({first, findToken((branch->elseBlock ? branch->elseBlock : branch->thenBlock)->endLoc)});
  else if (isa<ast::ForStmt>(stmt))
    add({first, findToken(cast<ast::ForStmt>(stmt).body->endLoc)});
  else if (isa<ast::WhileStmt>(stmt))
    add({first, findToken(cast<ast::WhileStmt>(stmt).body->endLoc)});
  else if (!isa<ast::BlockStmt, ast::ExprStmt>(stmt))
    add({first, findNext(own, TokenKind::Semicolon)});
}

void SpanFinder::visit(const ast::File &file) {
  auto addUpToSemicolon = [&](Location loc) {
    add({findToken(loc), findNext(findToken(loc), TokenKind::Semicolon)});
  };
  for (const ast::Import &import : file.imports)
    addUpToSemicolon(import.loc);
  for (const auto &constant : file.constants)
    addUpToSemicolon(constant->loc);
  for (const auto &decl : file.structs) {
    size_t first = findToken(decl->loc);
    add({first, findNext(first, TokenKind::RightBrace)});
  }
  for (const ast::FunctionDecl *function : ast::getAllFunctions(file)) {
    add({findToken(function->loc), findToken(function->body->endLoc)});
    ast::walk(*function->body, [&](const ast::Stmt &stmt) { visit(stmt); });
  }
}

} // namespace

static std::vector<Token> getTokens(StringRef text) {
  std::vector<Token> tokens;
  Lexer lexer(text);
  for (Token token = lexer.lex(); token.kind != TokenKind::EndOfFile; token = lexer.lex())
    tokens.push_back(token);
  return tokens;
}

void Tools1::addSpans(explore::Page &page, StringRef text) {
  Diagnostics errors(compiler.sources);
  ast::File file = Parser(text, errors).parseFile();
  if (succeeded(errors.getResult()))
    SpanFinder(getTokens(text), page).visit(file);
}

LogicalResult Tools1::addStages(explore::Page &page) {
  std::vector<Token> tokens = getTokens(compiler.source);

  constexpr size_t MaxListed = 50'000; // One literal may have millions.
  explore::ListingStream listing(page);
  for (const Token &token : ArrayRef(tokens).take_front(MaxListed)) {
    listing.loc = token.getLoc();
    listing << llvm::left_justify(getCategory(token), 8) << token.text << "\n";
  }
  if (tokens.size() > MaxListed)
    page.notes.emplace_back("Only the first 50,000 tokens are listed.");

  std::optional<ast::File> file = compiler.parse();
  page.stages.push_back({"Tokens", "The words that the lexer cuts the text into.", "tokens",
                         std::exchange(listing.lines, {}), /*isMain=*/!file});
  if (!file)
    return failure();

  dumpAST(*file, listing, listing.loc);
  page.stages.push_back(
      {"AST", "The syntax tree: the program as the parser understood it.", "tree", listing.lines});
  SpanFinder(tokens, page).visit(*file);
  return success();
}

} // namespace toy
