// A recursive-descent parser: one function for each rule of the grammar.
#pragma once

#include "ch1/AST.h"
#include "ch1/Lexer.h"
#include "common/Diagnostics.h"

#include "llvm/Support/SaveAndRestore.h"

namespace toy {

/// The tree is whole only if no error was reported.
class Parser {
public:
  Parser(StringRef source, Diagnostics &diagnostics, const ast::Origin *origin = nullptr);

  ast::File parseFile();

  /// One input of a REPL: declarations and statements in any order, with the last `;` optional.
  struct Input {
    ast::File declarations;
    std::vector<ast::StmtPtr> statements;
  };
  Input parseInput();
  /// Whether the first mistake was only that the text ended.
  bool hasRunOut() const { return isCutShort; }

private:
  // ParseDeclarations.cpp
  bool isAtDeclaration() const;
  bool isAtImport() const { return current.isWord("import") && next.kind == TokenKind::String; }
  void parseDeclaration(ast::File &file);
  ast::Import parseImport();
  ast::VarDecl parseConstant();
  ast::FunctionDecl parseFunction();
  ast::Target parseTarget();
  ast::VarDecl parseParameter();
  ast::StructDecl parseStruct();
  ast::VarDecl parseField();
  ast::FunctionDecl parseDestructor(StringRef structName);

  // ParseStatements.cpp
  ast::BlockPtr parseBlock();
  void parseStatementInto(std::vector<ast::StmtPtr> &statements);
  ast::StmtPtr parseStatement();
  ast::VarDecl parseVariableName();
  ast::StmtPtr parseVariable();
  ast::StmtPtr parseUnpacking(ast::VarDecl first);
  ast::StmtPtr parseUnpacking(ast::ExprPtr first);
  ast::ExprPtr parseOneValue();
  void checkPlace(const ast::Expr &place);
  SmallVector<int64_t, 4> parseShape();
  int64_t parseSize(ArrayRef<int64_t> before);

  ast::StmtPtr parseIf();
  ast::StmtPtr parseFor();
  ast::StmtPtr parseWhile();
  ast::StmtPtr parseJump();
  ast::StmtPtr parseReturn();
  ast::StmtPtr parseAssignmentOrExpression();

  // ParseExpressions.cpp
  ast::ExprPtr parseExpression();
  ast::ExprPtr parseBinary(int minPrecedence);
  ast::ExprPtr parseUnary();
  ast::ExprPtr parsePostfix();
  ast::ExprPtr parseIndexOrLaunch(ast::ExprPtr base);
  ast::ExprPtr parseSubscript();
  ast::ExprPtr parsePrimary();
  ast::ExprPtr parseNameOrCall();
  ast::ExprPtr parseGradient(const ast::CallExpr &head);
  void parseArguments(ast::Expr &call);
  ast::ExprPtr parseArgument();
  void parseList(TokenKind closer, function_ref<void()> parseItem);
  void addChild(ast::Expr &parent, ast::ExprPtr child);

  // Parser.cpp: the token stream.
  bool at(TokenKind kind) const { return current.kind == kind; }
  Token advance();
  bool consume(TokenKind kind);
  Token expect(TokenKind kind);
  Token expectName(StringRef role);
  void expectWord(StringRef word);
  void expectSemicolon();

  // Recovery.cpp. A mistake is reported, then SyntaxError unwinds to a place to start again.
  struct SyntaxError {};
  struct GiveUp {};
  [[noreturn]] void failAt(Location loc, const Twine &message);
  [[noreturn]] void failExpecting(const Twine &wanted, Location loc = {});
  [[noreturn]] void failMissing(const Twine &punctuation);
  void parseOrSkipStatement(function_ref<void()> parse);
  void parseOrSkipHeader(function_ref<void()> parse);
  void skipToDeclaration();
  void skipStatement(int braces, int brackets);
  bool isAtDestructor() const;
  bool isBraceMissing();
  Location parseUntilClosingBrace(const Token &open, function_ref<void()> parseItem);
  void checkDepth(unsigned extra);
  void checkLength(size_t dataTokens);

  /// Counts a level of the tree for as long as the result lives.
  [[nodiscard]] llvm::SaveAndRestore<unsigned> nest() {
    checkDepth(1);
    return {depth, depth + 1};
  }

  StringRef source;
  Lexer lexer;
  Diagnostics &diagnostics;
  const ast::Origin *origin;
  Token beforePrevious, previous, current, next;
  bool isLastSemicolonOptional = false;

  Token statementStart; // The first token of the innermost statement or declaration.
  bool isCutShort = false;
  size_t tokenCount = 0;
  size_t dataTokenCount = 0; // Of those, the ones in literals of plain numbers, which cost little.
  unsigned depth = 0;
  int openBraces = 0;
  int openBrackets = 0;    // Round and square ones.
  bool isInHeader = false; // Between a word such as `if` and its block.
  int bracketsBeforeHeader = 0;

  Token declarationStart;
  Location misalignedBrace;       // A `{` whose `}` was indented less, so may not be its own.
  std::optional<bool> lacksBrace; // Of this declaration. Worked out only after a mistake.
};

} // namespace toy
