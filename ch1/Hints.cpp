// Every hint that a syntax error can give: by the text that is wrong, or by where it stands.
#include "ch1/Hints.h"

#include "common/Diagnostics.h"

#include "llvm/ADT/StringSwitch.h"

namespace toy {

using enum TokenKind;

const char *findAdvice(StringRef text) {
  return llvm::StringSwitch<const char *>(text)
      .Cases({"elif", "elsif", "elseif"}, "is not Toy; write 'else if'")

      .Case("//", "is not Toy; a comment starts with '#', and floor(a / b) rounds down")
      .Case("/*", "is not Toy; a comment starts with '#'")
      .Cases({"**", "^"}, "is not an operator; use pow(a, b)")
      .Case("++", "is not an operator; use 'x += 1'")
      .Case("&", "is not an operator; write (a > 0) * (b > 0) for tensors, and a && b for scalars")
      .Case("|",
            "is not an operator; write maximum(a > 0, b > 0) for tensors, and a || b for scalars")
      .Case("?", "is not an operator; use 'if', or where(c, a, b)")
      .Case("'", "cannot start a string; use '\"'")
      .Case(StringLiteral::withInnerNUL("\0"), "is a NUL; if the file is UTF-16, save it as UTF-8")
      .Case("\r", "is a carriage return on its own; save the file with LF or CRLF line ends")
      .Cases({"\u2212", "\u2013", "\u2014"}, "is a typographic minus or dash; use '-'")
      .Cases({"\u201C", "\u201D", "\u2018", "\u2019"}, "is a typographic quote; use '\"'")
      .Cases({"\u00D7", "\u00F7", "\u2264", "\u2265", "\u2260"},
             "is a typographic operator; use '*', '/', '<=', '>=' or '!='")
      .Cases({"\u00A0", "\u202F"}, "is a no-break space; use a plain space")
      .Cases({"\u200B", "\uFEFF"}, "is an invisible character; delete it")
      .Default(nullptr);
}

using Words = std::initializer_list<StringRef>;

static bool isOneOf(const Token &token, Words words) {
  return token.kind == Name && llvm::is_contained(words, token.text);
}

/// Whether the two tokens touch, and are one of these operators of some other language.
static bool spell(const Token &left, const Token &right, Words operators) {
  StringRef both(left.text.data(), left.text.size() + right.text.size());
  return left.getEndLoc() == right.getLoc() && llvm::is_contained(operators, both);
}

static std::string findFirst(std::initializer_list<std::pair<bool, std::string>> hints) {
  for (const auto &[fits, hint] : hints)
    if (fits)
      return hint;
  return "";
}

std::string findHint(const Mistake &mistake) {
  const auto &[first, beforePrevious, previous, current, next, isInHeader, isOutside] = mistake;
  auto isAt = [&](Words operators) {
    return spell(mistake.previous, mistake.current, operators) ||
           spell(mistake.current, mistake.next, operators);
  };
  bool isAfterName = previous.kind == Name;
  // `retrun x;` and `whlie x < 1` begin as if they declared a variable of that struct.
  bool isAfterFirstWord =
      first.kind == Name && (previous.getLoc() == first.getLoc() ||
                             (isAfterName && beforePrevious.getLoc() == first.getLoc()));

  return findFirst({
      {isOutside && current.kind == Semicolon, "; no ';' follows a function or a struct"},
      {isOutside && isOneOf(current, {"import", "from"}),
       "; write import \"file.toy\"; for a file, and nothing for the builtins"},
      {isOutside && isOneOf(current, {"host", "device", "kernel"}),
       "; 'def' may follow just 'host', 'device', 'host device' or 'kernel'"},
      {isOutside && isOneOf(current, {"fn", "func", "function", "void", "int"}) &&
           next.kind == Name,
       "; a function starts with 'def'"},
      {isOutside && current.kind == Name && (next.kind == Name || next.kind == Def),
       suggestName(current.text, {"def", "struct", "host", "device", "kernel"})},
      {isOutside && (current.kind == Name || current.isReserved()),
       "; statements belong in a function, such as 'def main() { ... }'"},
      {isOutside, ""},

      {isAt({"=>", "=<"}), "; the comparisons are '>=' and '<='"},
      {isAt({"~=", "<>"}), "; 'not equal' is written '!='"},
      {isAt({".*", "./"}), "; '*' and '/' work element by element as they are"},
      {isAt({"%=", "@="}), "; only '+', '-', '*' and '/' can join an '='"},
      {current.kind == Else, "; an 'else' comes right after the '}' of its 'if'"},
      {isOneOf(current, {"and", "or"}) || previous.isWord("not"),
       "; the logical operators are '&&', '||' and '!'"},
      {spell(beforePrevious, previous, {"--"}), "; to count down, write 'x -= 1'"},
      {current.kind == LeftParen && isAfterName && beforePrevious.kind == Dot,
       "; Toy has no methods or modules, so write 'f(x)'"},

      {isInHeader && current.kind == Equal && (first.kind == If || first.kind == While),
       "; to compare, write '=='"},
      {isInHeader && current.kind == Colon && next.startsLine, "; a block goes between braces"},

      {isAfterFirstWord && first.isWord("import"), "; an import stands outside any function"},
      {isAfterFirstWord && first.isWord("print"),
       "; 'print' needs parentheses round what it prints"},
      {isAfterFirstWord && isOneOf(first, {"let", "const", "auto"}),
       "; a variable is declared with 'var'"},
      {isAfterFirstWord, suggestName(first.text, {"return", "else", "for", "while"})},
  });
}

} // namespace toy
