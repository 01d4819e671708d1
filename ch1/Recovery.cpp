// Reports syntax errors, and finds a place to go on from, so that each mistake gives one error.
#include "ch1/Parser.h"

#include "llvm/Support/SaveAndRestore.h"

namespace toy {

using enum TokenKind;

void Parser::failAt(Location loc, const Twine &message) {
  diagnostics.error(loc, message);
  throw SyntaxError();
}

void Parser::failExpecting(const Twine &wanted) {
  if (at(Error)) {
    areBracesInDoubt |= current.text.contains('}'); // An unclosed string has swallowed it.
    failAt(current.getLoc(), describeProblem(current));
  }
  // Punctuation that is missing from the end of a line belongs there, not on the next line.
  std::string what = wanted.str();
  bool belongsEarlier = at(EndOfFile) || (current.startsLine && what.starts_with('\''));
  areBracesInDoubt |= at(EndOfFile) || what == "'{'" || what.ends_with("'}'");
  failAt(belongsEarlier ? previous.getEndLoc() : current.getLoc(),
         "expected " + what + ", found " + describe(current));
}

void Parser::checkDepth(unsigned extra) {
  constexpr unsigned MaxDepth = 2000;
  if (depth + extra <= MaxDepth)
    return;
  diagnostics.error(current.getLoc(), "the syntax tree is deeper than the limit of 2,000 (chains "
                                      "of operators and of 'else if' count)");
  throw TooDeep();
}

static bool startsStatement(const Token &token) {
  return token.startsLine && token.isReserved() && token.kind != Else;
}

/// After a mistake, skips to the end of the statement, with any braces that it has opened.
void Parser::parseOrSkipStatement(function_ref<void()> parse) {
  const int level = openBraces;
  const char *start = current.text.begin();
  try {
    return parse();
  } catch (SyntaxError) {
    if (current.text.begin() == start && !at(LeftBrace))
      advance();
  }
  bool isInsideLiteral = openBraces > level;
  while (!at(EndOfFile) && !(isAtDeclaration() && current.startsLine)) {
    bool isOutermost = openBraces <= level;
    if (isOutermost && (at(RightBrace) || startsStatement(current)))
      return;
    Token skipped = advance();
    if (skipped.kind == Semicolon && (isOutermost || isInsideLiteral))
      return;
    if (skipped.kind == Error && skipped.text.starts_with("\"") && current.startsLine)
      return; // An unclosed string has swallowed the `;`.
    isInsideLiteral &= openBraces > level;
    if (skipped.kind == RightBrace && openBraces == level && current.startsLine && !at(Else))
      return;
  }
}

/// After a mistake before a block, skips to its `{`: the block may hold mistakes of its own.
void Parser::parseOrSkipHeader(function_ref<void()> parse) {
  llvm::SaveAndRestore header(isInHeader, true);
  try {
    parse();
    if (!at(LeftBrace))
      failExpecting("'{'");
  } catch (SyntaxError) {
    while (!at(LeftBrace) && !at(EndOfFile) && !at(RightBrace) && !current.startsLine)
      advance();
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

/// Parses the items of a block or a struct. Returns the place of the `}`.
Location Parser::parseUntilClosingBrace(const Token &open, function_ref<void()> parseItem) {
  bool isStruct = depth == 0;
  while (!at(RightBrace) && !at(EndOfFile) &&
         (!isAtDeclaration() || (isStruct && isAtDestructor())))
    parseItem();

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
