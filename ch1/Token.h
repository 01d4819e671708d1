// The tokens of Toy: the words that the parser reads instead of characters.
#pragma once

#include "common/Source.h"

namespace toy {

enum class TokenKind : uint8_t {
  EndOfFile,
  Error,
  Name,
  Number,
  String,
  // Reserved words.
  Def,
  Var,
  Return,
  Struct,
  If,
  Else,
  For,
  Break,
  Continue,
  While,
  // Punctuation.
  LeftParen,
  RightParen,
  LeftBracket,
  RightBracket,
  LeftBrace,
  RightBrace,
  Comma,
  Semicolon,
  Colon,
  Dot,
  Ellipsis,
  Tilde,
  // Operators.
  Plus,
  Minus,
  Star,
  Slash,
  Percent,
  At,
  Not,
  Less,
  LessEqual,
  Greater,
  GreaterEqual,
  EqualEqual,
  NotEqual,
  AndAnd,
  OrOr,
  Equal,
  PlusEqual,
  MinusEqual,
  StarEqual,
  SlashEqual,
};

struct Token {
  TokenKind kind = TokenKind::EndOfFile;
  StringRef text; // Points into the source, so it is the location too.
  bool startsLine = false;
  const char *problem = nullptr; // What is wrong with an Error token.

  Location getLoc() const { return Location::getFromPointer(text.begin()); }
  Location getEndLoc() const { return Location::getFromPointer(text.end()); }
  bool isWord(StringRef word) const { return kind == TokenKind::Name && text == word; }
  bool isReserved() const { return kind >= TokenKind::Def && kind <= TokenKind::While; }
};

struct Spelling {
  StringLiteral text;
  TokenKind kind;
};

/// Every token that is always written the same way. Longer ones come before their prefixes.
ArrayRef<Spelling> getSpellings();
StringRef getSpelling(TokenKind kind);

/// How a message refers to a token: "')'", "the end of the input".
std::string describe(const Token &token);

} // namespace toy
