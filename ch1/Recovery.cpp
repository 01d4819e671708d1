// Reports syntax errors, and finds a place to go on from, so that each mistake gives one error.
#include "ch1/Parser.h"

#include "llvm/Support/SaveAndRestore.h"

namespace toy {

using enum TokenKind;

void Parser::failAt(Location loc, const Twine &message) {
  // A stray brace ends a statement or a header too soon, and the rest of its line makes no sense.
  if (!isAfterStrayBrace)
    diagnostics.error(loc, message);
  isAfterStrayBrace |= at(LeftBrace) || at(RightBrace);
  // The last token of a line may be a mistyped `}`.
  areBracesInDoubt |= isAfterStrayBrace || (next.startsLine && !at(Semicolon));
  if (diagnostics.getErrorCount() > Diagnostics::MaxShown)
    throw GiveUp();
  throw SyntaxError();
}

void Parser::failExpecting(const Twine &wanted) {
  // A name that runs into a stray character, as each letter of UTF-16 does, is not the cause.
  if (at(Name) && next.kind == Error && current.getEndLoc() == next.getLoc())
    advance();
  if (at(Error)) {
    areBracesInDoubt |= current.text.find_first_of("{}") != StringRef::npos;
    // An editor puts these on every line, and one change to the file mends them all.
    if (llvm::is_contained({"\r", "\u00A0"}, current.text) && std::exchange(hasSeenBadSpace, true))
      throw SyntaxError();
    failAt(current.getLoc(), describeProblem(current));
  }
  blameForeignWord();
  isCutShort |= at(EndOfFile) && diagnostics.getErrorCount() == 0 && guessHabit().empty();
  // Punctuation that is missing from the end of a line belongs there, not on the next line.
  std::string what = wanted.str();
  bool belongsEarlier = at(EndOfFile) || (current.startsLine && what.starts_with('\''));
  areBracesInDoubt |=
      at(EndOfFile) || at(Else) || isAtDeclaration() || what == "'{'" || what.ends_with("'}'");
  failAt(belongsEarlier ? previous.getEndLoc() : current.getLoc(),
         "expected " + what + ", found " + describe(current) + guessHabit());
}

void Parser::checkDepth(unsigned extra) {
  constexpr unsigned MaxDepth = 2000;
  if (depth + extra <= MaxDepth)
    return;
  diagnostics.error(current.getLoc(), "the syntax tree is deeper than the limit of 2,000 (chains "
                                      "of operators and of 'else if' count)");
  throw GiveUp();
}

void Parser::checkLength(size_t dataTokens) {
  constexpr size_t DataTokensForOne = 40;
  if (tokenCount - dataTokens + dataTokens / DataTokensForOne <= getTokenLimit())
    return;
  diagnostics.error(previous.getLoc(), describeTokenLimit());
  throw GiveUp();
}

static bool startsStatement(const Token &token) {
  return token.startsLine && token.isReserved() && token.kind != Else;
}

/// An unclosed string or a foreign comment takes the rest of its line, and any `;` with it.
static bool swallowsLine(const Token &token) {
  return token.kind == Error && (token.text.starts_with("\"") || token.text.starts_with("/"));
}

void Parser::parseOrSkipStatement(function_ref<void()> parse) {
  const int braces = openBraces;
  const int brackets = openBrackets;
  llvm::SaveAndRestore start(statementStart, current);
  try {
    parse();
  } catch (SyntaxError) {
    areBracesInDoubt |= at(LeftBrace);
    if (current.getLoc() == statementStart.getLoc() && !at(LeftBrace) && !swallowsLine(current))
      advance();
    skipStatement(braces, brackets);
    areBracesInDoubt |= openBraces != braces || (at(RightBrace) && !current.startsLine);
  }
}

/// Skips to the end of a statement that began with so many braces and brackets open.
void Parser::skipStatement(int braces, int brackets) {
  bool isInsideLiteral = openBraces > braces;
  while (!at(EndOfFile) && !(isAtDeclaration() && current.startsLine)) {
    bool isOutermost = openBraces <= braces;
    if (isOutermost && (at(RightBrace) || startsStatement(current)))
      return;
    Token skipped = advance();
    // The first `;` in `[1, 2; 3, 4];` ends nothing.
    bool isEnd = skipped.kind == Semicolon && (openBrackets <= brackets || current.startsLine);
    if ((isEnd || (swallowsLine(skipped) && current.startsLine)) &&
        (isOutermost || isInsideLiteral))
      return;
    isInsideLiteral &= openBraces > braces;
    if (skipped.kind == RightBrace && openBraces == braces && current.startsLine && !at(Else))
      return;
  }
}

/// After a mistake before a block, skips to its `{`: the block may hold mistakes of its own.
void Parser::parseOrSkipHeader(function_ref<void()> parse) {
  llvm::SaveAndRestore header(isInHeader, true);
  const int brackets = openBrackets;
  try {
    parse();
    if (!at(LeftBrace))
      failExpecting("'{'");
  } catch (SyntaxError) {
    for (; !at(LeftBrace) && !at(EndOfFile) && !at(RightBrace) && !current.startsLine; advance())
      if (at(Semicolon) && (openBrackets <= brackets || next.startsLine))
        break;
    if (!at(LeftBrace))
      throw;
  }
}

void Parser::skipToDeclaration() {
  while (!at(EndOfFile) && (!isAtDeclaration() || isAtDestructor()))
    advance();
}

static size_t getIndentation(StringRef source, const Token &token) {
  StringRef before = source.take_front(token.text.begin() - source.begin());
  constexpr size_t MaxLookBack = 400; // Keeps a file of one long line from being quadratic.
  StringRef line = before.take_back(MaxLookBack);
  line = line.substr(line.rfind('\n') + 1);
  return line.size() - line.ltrim(" \t").size();
}

/// Whether the `def` ahead, after any target, is followed by `~`.
bool Parser::isAtDestructor() const {
  Lexer ahead = lexer;
  return next.kind == Tilde || ahead.lex().kind == Tilde || ahead.lex().kind == Tilde;
}

bool Parser::hasBalancedBraces() {
  if (!areBracesBalanced) {
    int64_t open = 0;
    Lexer whole(source);
    for (Token token = whole.lex(); token.kind != EndOfFile; token = whole.lex())
      open += int(token.kind == LeftBrace) - int(token.kind == RightBrace);
    areBracesBalanced = open == 0;
  }
  return *areBracesBalanced;
}

/// Parses the items of a block or a struct. Returns the place of the `}`.
Location Parser::parseUntilClosingBrace(const Token &open, function_ref<void()> parseItem) {
  bool isStruct = depth == 0;
  while (!at(RightBrace) && !at(EndOfFile)) {
    if (!isAtDeclaration() || (isStruct && isAtDestructor())) {
      parseItem();
      continue;
    }
    // Either this is meant to be inside, or a `}` has been lost.
    if (getIndentation(source, current) <= getIndentation(source, open) && !hasBalancedBraces())
      break;
    parseOrSkipStatement([&] {
      failAt(current.getLoc(), isStruct ? "a struct holds only fields and a destructor ('def ~')"
                                        : "functions and structs cannot be declared in a block");
    });
  }

  if (at(RightBrace)) {
    if (!misalignedBrace.isValid() && current.startsLine &&
        getIndentation(source, current) < getIndentation(source, open))
      misalignedBrace = open.getLoc();
    return advance().getLoc();
  }
  // Every block around this one is unclosed too, but it is all one mistake.
  if (!std::exchange(areBracesInDoubt, true)) {
    Location loc = at(EndOfFile) ? previous.getEndLoc() : current.getLoc();
    Diagnostic &error = diagnostics.error(loc, "expected '}', found " + describe(current));
    error.note(open.getLoc(), "this '{' is never closed");
    if (misalignedBrace.isValid())
      error.note(misalignedBrace, "going by the indentation, this '{' is the one without a '}'");
  }
  return current.getLoc();
}

} // namespace toy
