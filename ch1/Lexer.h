// The lexer cuts source text into tokens, one at a time.
#pragma once

#include "ch1/Token.h"
#include "common/Diagnostics.h"

namespace toy {

/// Bad text becomes an Error token, and lexing goes on after it.
class Lexer {
public:
  explicit Lexer(StringRef source) : rest(source) {}

  Token lex();

private:
  bool skipSpaceAndComments();
  Token lexToken();
  Token lexName();
  Token lexNumber();
  Token lexString();
  Token lexPunctuation();
  Token lexStrayCharacter();

  /// The first `length` bytes of what is left.
  Token take(TokenKind kind, size_t length);
  Token takeError(size_t length, const char *problem);

  StringRef rest;
  bool hasMetBadSpace = false;
};

/// The message for an Error token.
std::string describeProblem(const Token &token);

double getNumberValue(const Token &token);

/// The text of a String token, without its quotes and with its escapes replaced.
std::string getStringValue(const Token &token);

/// "name", "number", "keyword" and so on.
StringRef getCategory(const Token &token);

/// For -emit=tokens.
LogicalResult dumpTokens(StringRef source, Diagnostics &diagnostics, raw_ostream &os);

} // namespace toy
