// The smallest pieces of IR text.
#include "ch2/text/Scanner.h"

#include "ch1/Lexer.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/SaveAndRestore.h"

#include <bit>

namespace toy {

static bool isWordCharacter(char c) { return llvm::isAlnum(c) || c == '_' || c == '.' || c == '$'; }

void Scanner::skipSpace() {
  while ((rest = rest.ltrim()).starts_with("//"))
    rest = rest.drop_until([](char c) { return c == '\n' || c == '\r'; });
}

Location Scanner::getLoc() {
  skipSpace();
  return Location::getFromPointer(rest.begin());
}

void Scanner::failHere(const Twine &message) {
  skipSpace();
  // A stray character is the real cause.
  if (!rest.empty() && !llvm::isPrint(rest.front())) {
    Token stray = Lexer(rest).lex();
    throw LocatedError(stray.getLoc(), describeProblem(stray));
  }
  throw LocatedError(getLoc(), message.str());
}

bool Scanner::isAtEnd() {
  skipSpace();
  return rest.empty();
}

bool Scanner::isAt(StringRef text) { return !isAtEnd() && rest.starts_with(text); }
bool Scanner::isAtDigit() { return !isAtEnd() && llvm::isDigit(rest.front()); }
bool Scanner::consume(StringRef text) { return !isAtEnd() && rest.consume_front(text); }

bool Scanner::consumeWord(StringRef text) {
  return isAt(text) && rest.drop_front(text.size()).take_while(isWordCharacter).empty() &&
         consume(text);
}

void Scanner::expect(StringRef text) {
  if (!consume(text))
    failHere("expected '" + text + "'");
}

StringRef Scanner::readWord() {
  skipSpace();
  StringRef word = rest.take_while(isWordCharacter);
  if (word.empty())
    failHere("expected a name");
  rest = rest.drop_front(word.size());
  return word;
}

int64_t Scanner::readInteger() {
  skipSpace();
  int64_t value = 0;
  if (rest.consumeInteger(10, value))
    failHere("expected a 64-bit integer");
  return value;
}

/// Infinities and NaNs are written as their bits, in hexadecimal.
double Scanner::readFloat() {
  if (consume("0x")) {
    uint64_t bits = 0;
    if (rest.consumeInteger(16, bits))
      failHere("expected the bits of an f64");
    return std::bit_cast<double>(bits);
  }
  StringRef text = rest.take_while([](char c) { return StringRef("0123456789+-.eE").contains(c); });
  double value = 0;
  if (text.empty() || !llvm::to_float(text, value))
    failHere("expected a number");
  rest = rest.drop_front(text.size());
  return value;
}

std::string Scanner::readString() {
  expect("\"");
  std::string value;
  while (!rest.consume_front("\"")) {
    if (rest.empty() || rest.front() == '\n')
      throw LocatedError(Location::getFromPointer(rest.begin()), "expected '\"' to end the string");
    bool isEscape = rest.consume_front("\\");
    uint8_t byte = rest.empty() ? 0 : rest.front();
    if (isEscape && rest.size() > 1 && llvm::tryGetHexFromNibbles(rest[0], rest[1], byte))
      rest = rest.drop_front();
    else if (isEscape && (byte == 'n' || byte == 't'))
      byte = byte == 'n' ? '\n' : '\t';
    else if (isEscape && byte != '"' && byte != '\\')
      throw LocatedError(Location::getFromPointer(rest.begin()), "unknown escape in a string");
    value += char(byte);
    rest = rest.drop_front();
  }
  return value;
}

std::string Scanner::readSymbol() {
  expect("@");
  return isAt("\"") ? readString() : readWord().str();
}

void Scanner::readList(StringRef closer, function_ref<void()> readItem) {
  if (consume(closer))
    return;
  do
    nest(readItem);
  while (consume(","));
  expect(closer);
}

void Scanner::nest(function_ref<void()> read) {
  constexpr unsigned MaxDepth = 20'000;
  llvm::SaveAndRestore deeper(depth, depth + 1);
  if (depth > MaxDepth)
    failHere("the IR is nested deeper than the limit of 20,000");
  read();
}

} // namespace toy
