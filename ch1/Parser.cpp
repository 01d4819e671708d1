// The parser's two entry points, and its view of the tokens: the current one and the next.
#include "ch1/Parser.h"

namespace toy {

using enum TokenKind;

Parser::Parser(StringRef source, Diagnostics &diagnostics, const ast::Origin *origin)
    : source(source), lexer(source), diagnostics(diagnostics), origin(origin), current(lexer.lex()),
      next(lexer.lex()) {
  beforePrevious.text = previous.text = source.take_front(0);
  declarationStart = current;
}

// file = { function | struct | constant | import }
ast::File Parser::parseFile() {
  ast::File file;
  try {
    while (!at(EndOfFile))
      parseDeclaration(file);
  } catch (GiveUp) {
    return {};
  }
  return file;
}

// input = { function | struct | import | statement }
Parser::Input Parser::parseInput() {
  isLastSemicolonOptional = true;
  Input input;
  try {
    while (!at(EndOfFile) && diagnostics.getErrorCount() == 0) {
      if (isAtDeclaration() || isAtImport())
        parseDeclaration(input.declarations);
      else
        parseStatementInto(input.statements);
    }
  } catch (SyntaxError) {
    return {};
  } catch (GiveUp) {
    return {};
  }
  return input;
}

Token Parser::advance() {
  // Inside brackets, there is no telling yet what will turn out to be data.
  ++tokenCount;
  checkLength(openBrackets > 0 ? tokenCount : dataTokenCount);
  openBraces += int(at(LeftBrace)) - int(at(RightBrace));
  openBrackets += int(at(LeftParen) || at(LeftBracket)) - int(at(RightParen) || at(RightBracket));
  beforePrevious =
      std::exchange(previous, std::exchange(current, std::exchange(next, lexer.lex())));
  return previous;
}

bool Parser::consume(TokenKind kind) {
  if (!at(kind))
    return false;
  advance();
  return true;
}

Token Parser::expect(TokenKind kind) {
  if (!at(kind))
    failMissing("'" + getSpelling(kind) + "'");
  return advance();
}

Token Parser::expectName(StringRef role) {
  if (!at(Name))
    failExpecting("a name for the " + role);
  return advance();
}

void Parser::expectWord(StringRef word) {
  if (!current.isWord(word))
    failMissing("'" + word + "'");
  advance();
}

void Parser::expectSemicolon() {
  if (consume(Semicolon) || (isLastSemicolonOptional && at(EndOfFile)))
    return;
  // A forgotten `;` at the end of a line spoils nothing after it, so there is nothing to skip.
  bool isStatementNext = current.startsLine && (at(Name) || current.isReserved());
  if (!isStatementNext)
    failMissing("';'");
  diagnostics.error(previous.getEndLoc(), "expected ';' at the end of the statement");
}

} // namespace toy
