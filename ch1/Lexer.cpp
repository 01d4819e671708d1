// One function for each kind of token. The first character decides which.
#include "ch1/Lexer.h"

#include "ch1/Hints.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/ConvertUTF.h"

#include <cstdlib>

namespace toy {

constexpr StringLiteral NoBreakSpace = "\u00A0";

static bool isNameCharacter(char c) { return llvm::isAlnum(c) || c == '_'; }
static bool startsWithDigit(StringRef text) { return !text.empty() && llvm::isDigit(text[0]); }
static bool isLineBreak(char c) { return c == '\n' || c == '\r'; }

Token Lexer::take(TokenKind kind, size_t length) {
  Token token{kind, rest.take_front(length)};
  rest = rest.drop_front(token.text.size());
  return token;
}

Token Lexer::takeError(size_t length, const char *problem) {
  Token token = take(TokenKind::Error, length);
  token.problem = problem;
  return token;
}

Token Lexer::lex() {
  bool startsLine = skipSpaceAndComments();
  Token token = lexToken();
  token.startsLine = startsLine;
  return token;
}

/// Returns whether a line ended.
bool Lexer::skipSpaceAndComments() {
  bool hasLineEnded = false;
  while (true) {
    rest = rest.ltrim(" \t");
    // An editor puts these on every line, and one change to the file mends them all.
    if (hasMetBadSpace && (rest.consume_front(NoBreakSpace) || rest.consume_front("\r")))
      continue;
    if (rest.starts_with("#"))
      rest = rest.drop_until(isLineBreak);
    if (!rest.consume_front("\n") && !rest.consume_front("\r\n"))
      return hasLineEnded;
    hasLineEnded = true;
  }
}

Token Lexer::lexToken() {
  if (rest.empty())
    return take(TokenKind::EndOfFile, 0);
  if (startsWithDigit(rest) || (rest[0] == '.' && startsWithDigit(rest.drop_front())))
    return lexNumber();
  if (isNameCharacter(rest[0]))
    return lexName();
  if (rest[0] == '"')
    return lexString();
  return lexPunctuation();
}

// NAME = [A-Za-z_][A-Za-z0-9_]*
Token Lexer::lexName() {
  StringRef word = rest.take_while(isNameCharacter);
  for (const Spelling &spelling : getSpellings())
    if (spelling.text == word)
      return take(spelling.kind, word.size());
  return take(TokenKind::Name, word.size());
}

// NUMBER = (\d+\.?\d*|\.\d+)([eE][-+]?\d+)?
Token Lexer::lexNumber() {
  StringRef after = rest.drop_while(llvm::isDigit);
  if (after.consume_front("."))
    after = after.drop_while(llvm::isDigit);
  if (StringRef exponent = after; exponent.consume_front_insensitive("e")) {
    if (!exponent.consume_front("-"))
      exponent.consume_front("+");
    if (startsWithDigit(exponent))
      after = exponent.drop_while(llvm::isDigit);
  }
  size_t length = rest.size() - after.size();

  // `1.2.3` and `2x` are one mistake each, not two good tokens.
  size_t excess = after.take_while([](char c) { return isNameCharacter(c) || c == '.'; }).size();
  if (excess > 0)
    return takeError(length + excess, "is not a valid number");
  return take(TokenKind::Number, length);
}

/// How much of `text`, which starts at a line break, finishes a string from the line before.
/// An odd quote with a `)` or `,` after it was meant to close a string, and not to open another.
static size_t measureRestOfString(StringRef text) {
  StringRef line = text.drop_while(isLineBreak).take_until(isLineBreak);
  StringRef after = line.split('"').second;
  bool closes = line.count('"') % 2 == 1 && (after.starts_with(")") || after.starts_with(","));
  return closes ? after.begin() - text.begin() : 0;
}

// STRING = "..." on one line, with \" \\ \n \t
Token Lexer::lexString() {
  constexpr StringRef TripleQuote = R"(""")";
  if (rest.starts_with(TripleQuote))
    if (size_t closing = rest.find(TripleQuote, TripleQuote.size()); closing != StringRef::npos)
      return takeError(closing + TripleQuote.size(),
                       "has triple quotes; a string takes one '\"', and a comment starts with '#'");
  bool hasBadEscape = false;
  size_t end = 1;
  for (; end < rest.size() && rest[end] != '"' && !isLineBreak(rest[end]); ++end)
    if (rest[end] == '\\' && end + 1 < rest.size() && !isLineBreak(rest[end + 1]))
      hasBadEscape |= !StringRef("\"\\nt").contains(rest[++end]);
  if (end == rest.size() || rest[end] != '"')
    return takeError(end + measureRestOfString(rest.drop_front(end)),
                     "starts a string that has no closing '\"' on its line");
  if (hasBadEscape)
    return takeError(end + 1, R"(has an unknown escape; a string takes \", \\, \n and \t)");
  return take(TokenKind::String, end + 1);
}

Token Lexer::lexPunctuation() {
  StringRef two = rest.take_front(2);
  if (two == "//")
    return takeError(rest.take_until(isLineBreak).size(), findAdvice(two));
  if (two == "/*")
    return takeError(rest.drop_front(2).split("*/").first.size() + 4, findAdvice(two));
  if (two == "**" || two == "++")
    return takeError(2, findAdvice(two));
  for (const Spelling &spelling : getSpellings())
    if (rest.starts_with(spelling.text))
      return take(spelling.kind, spelling.text.size());
  return lexStrayCharacter();
}

/// Most stray characters come from another language, or from a word processor.
Token Lexer::lexStrayCharacter() {
  StringRef character = rest.take_front(llvm::getNumBytesForUTF8(rest[0]));
  if (!llvm::isLegalUTF8Sequence(character.bytes_begin(), character.bytes_end()))
    return takeError(1, "is not UTF-8; save the file as UTF-8");
  hasMetBadSpace |= character == "\r" || character == NoBreakSpace;
  const char *advice = findAdvice(character);
  return takeError(character.size(),
                   advice ? advice : "is a character that can stand only in a comment or a string");
}

std::string describeProblem(const Token &token) {
  StringRef text = token.text.starts_with("/") ? token.text.take_front(2) : token.text;
  if (text.size() == 1 && !llvm::isPrint(text[0]))
    return "byte 0x" + llvm::toHex(text) + " " + token.problem;
  if (text.starts_with("\""))
    return std::string("this ") + token.problem;
  return ("'" + text + "' " + token.problem).str();
}

double getNumberValue(const Token &token) { return std::strtod(token.text.str().c_str(), nullptr); }

std::string getStringValue(const Token &token) {
  std::string value;
  for (size_t i = 1; i + 1 < token.text.size(); ++i) {
    char c = token.text[i];
    if (c == '\\') {
      c = token.text[++i];
      if (c == 'n' || c == 't')
        c = c == 'n' ? '\n' : '\t';
    }
    value += c;
  }
  return value;
}

} // namespace toy
