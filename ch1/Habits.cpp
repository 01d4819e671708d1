// Guesses what was meant by a syntax error that is a habit from another language, or a misspelt
// word. This runs only after a mistake, so a wrong guess can never refuse a valid program.
#include "ch1/Parser.h"

#include "llvm/ADT/StringSwitch.h"

namespace toy {

using enum TokenKind;

static bool isOneOf(const Token &token, std::initializer_list<StringRef> words) {
  return token.kind == Name && llvm::is_contained(words, token.text);
}

/// These words are only names in Toy, so the parser is past them before it meets any trouble.
void Parser::blameForeignWord() {
  const Token &word = statementStart;
  if (isOneOf(word, {"elif", "elsif", "elseif"}))
    failAt(word.getLoc(), "'" + word.text + "' is not Toy; write 'else if'");
  if (isOneOf(word, {"break", "continue"}))
    failAt(word.getLoc(), "'" + word.text + "' is not Toy; put the test in a 'while' or an 'if'");
}

static std::string guessOutsideFunctions(const Token &current, const Token &next) {
  if (current.kind == Semicolon)
    return "; no ';' follows a function or a struct";
  if (isOneOf(current, {"import", "from"}))
    return "; a program is one file, and the builtins need no import";
  if (isOneOf(current, {"host", "device", "kernel"}))
    return "; 'def' may follow just 'host', 'device', 'host device' or 'kernel'";
  if (isOneOf(current, {"fn", "func", "function", "void", "int"}) && next.kind == Name)
    return "; a function starts with 'def'";
  if (current.kind == Name && (next.kind == Name || next.kind == Def))
    return suggestName(current.text, {"def", "struct", "host", "device", "kernel"});
  bool isStatement = current.kind == Name || current.isReserved();
  return isStatement ? "; statements belong in a function, such as 'def main() { ... }'" : "";
}

/// For two tokens that touch, and are one operator in some other language.
static StringRef guessOperator(const Token &left, const Token &right) {
  if (left.getEndLoc() != right.getLoc())
    return "";
  StringRef both(left.text.data(), left.text.size() + right.text.size());
  return llvm::StringSwitch<StringRef>(both)
      .Cases({"=>", "=<"}, "; the comparisons are '>=' and '<='")
      .Cases({"~=", "<>"}, "; 'not equal' is written '!='")
      .Cases({".*", "./"}, "; '*' and '/' work element by element as they are")
      .Cases({"%=", "@="}, "; only '+', '-', '*' and '/' can join an '='")
      .Default("");
}

/// For a statement that goes wrong just after the name that begins it.
static std::string guessFirstWord(const Token &first) {
  if (first.isWord("print"))
    return "; 'print' needs parentheses round what it prints";
  if (isOneOf(first, {"let", "const", "auto"}))
    return "; a variable is declared with 'var'";
  return suggestName(first.text, {"return", "else", "for", "while"});
}

/// Something to add to "expected this, found that", or nothing.
std::string Parser::guessHabit() const {
  const Token &first = statementStart;
  if (openBraces <= 0 && !isLastSemicolonOptional && current.getLoc() == first.getLoc())
    return guessOutsideFunctions(current, next);
  for (StringRef hint : {guessOperator(previous, current), guessOperator(current, next)})
    if (!hint.empty())
      return hint.str();
  if (at(Else))
    return "; an 'else' comes right after the '}' of its 'if'";
  StringRef before(source.begin(), previous.text.end() - source.begin());
  StringRef beforePrevious = before.drop_back(previous.text.size());
  if (isOneOf(current, {"and", "or"}) || previous.isWord("not"))
    return "; the logical operators are '&&', '||' and '!'";
  if (before.ends_with("--"))
    return "; to count down, write 'x -= 1'";
  if (at(LeftParen) && previous.kind == Name && beforePrevious.ends_with("."))
    return "; Toy has no methods or modules, so write 'f(x)'";
  if (isInHeader && at(Equal) && (first.kind == If || first.kind == While))
    return "; to compare, write '=='";
  if (!isInHeader && at(Equal) && previous.kind == Name &&
      (beforePrevious.rtrim().ends_with(",") || beforePrevious.ends_with("(")))
    return "; arguments have no names, so give just the value";
  if (isInHeader && at(Colon) && next.startsLine)
    return "; a block goes between braces";
  if (isInHeader && at(Comma) && first.kind == For && previous.kind == Number)
    return "; 'range' takes no step, but a 'while' can count in any way";
  // `retrun x;` and `whlie x < 1` begin as if they declared a variable of that struct.
  bool isSecondName = previous.kind == Name && beforePrevious.rtrim().end() == first.text.end();
  if (first.kind == Name && (previous.getLoc() == first.getLoc() || isSecondName))
    return guessFirstWord(first);
  return "";
}

} // namespace toy
