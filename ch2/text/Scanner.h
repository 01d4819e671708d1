// Reads the words and punctuation of IR text. There are no tokens: `2x3xf64` would defeat them.
#pragma once

#include "common/Source.h"

namespace toy {

/// Every method skips spaces and `//` comments first. The `read` ones throw a LocatedError.
class Scanner {
public:
  explicit Scanner(StringRef text) : rest(text) {}

  Location getLoc();
  bool isAtEnd();
  bool isAt(StringRef text);
  bool isAtDigit();
  bool consume(StringRef text);
  /// Like consume, but `text` may not be the start of a longer word.
  bool consumeWord(StringRef text);
  void expect(StringRef text);

  /// `toy.add`, `arg0`, `12`.
  StringRef readWord();
  int64_t readInteger();
  double readFloat();
  std::string readString();
  /// `@name` or `@"any name"`.
  std::string readSymbol();

  /// Reads items that have commas between them, and then `closer`.
  void readList(StringRef closer, function_ref<void()> readItem);

  [[noreturn]] void failHere(const Twine &message);

private:
  void skipSpace();

  StringRef rest;
  unsigned depth = 0;

protected:
  /// Guards the stack against text that nests without end.
  void nest(function_ref<void()> read);
};

} // namespace toy
