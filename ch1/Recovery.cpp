// Reports syntax errors, and finds a place to go on from, so that each mistake gives one error.
// That place is the next statement, or, where the braces do not match, the next declaration.
#include "ch1/Hints.h"
#include "ch1/Parser.h"

namespace toy {

using enum TokenKind;

void Parser::failAt(Location loc, const Twine &message) {
  diagnostics.error(loc, message);
  if (diagnostics.getErrorCount() > Diagnostics::MaxShown)
    throw GiveUp();
  throw SyntaxError();
}

void Parser::failExpecting(const Twine &wanted, Location loc) {
  // A name that runs into a stray character is not the cause.
  if (at(Name) && next.kind == Error && current.getEndLoc() == next.getLoc())
    advance();
  if (at(Error))
    failAt(current.getLoc(), describeProblem(current));
  // A word such as `elif` is only a name, so the parser is past it before it meets any trouble.
  if (const char *advice = statementStart.kind == Name ? findAdvice(statementStart.text) : nullptr)
    failAt(statementStart.getLoc(), "'" + statementStart.text + "' " + advice);

  bool isOutside =
      openBraces <= 0 && !isLastSemicolonOptional && current.getLoc() == statementStart.getLoc();
  std::string hint =
      findHint({statementStart, beforePrevious, previous, current, next, isInHeader, isOutside});
  isCutShort |= at(EndOfFile) && diagnostics.getErrorCount() == 0 && hint.empty();
  if (!loc.isValid())
    loc = at(EndOfFile) ? previous.getEndLoc() : current.getLoc();
  failAt(loc, "expected " + wanted + ", found " + describe(current) + hint);
}

/// Punctuation that is missing from the end of a line belongs there, not on the next line.
void Parser::failMissing(const Twine &punctuation) {
  failExpecting(punctuation, current.startsLine ? previous.getEndLoc() : Location());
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
    if (at(EndOfFile) || isBraceMissing())
      throw;
    if (current.getLoc() == statementStart.getLoc() && !at(LeftBrace) && !swallowsLine(current))
      advance();
    skipStatement(braces, brackets);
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
  bracketsBeforeHeader = openBrackets;
  try {
    parse();
    if (!at(LeftBrace))
      failMissing("'{'");
  } catch (SyntaxError) {
    for (; !at(LeftBrace) && !at(EndOfFile) && !at(RightBrace) && !current.startsLine; advance())
      if (at(Semicolon) && (openBrackets <= bracketsBeforeHeader || next.startsLine))
        break;
    if (!at(LeftBrace) || isBraceMissing())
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

/// Whether the braces in `text` pair off, before the first token that `isEnd` picks.
static bool areBalanced(StringRef text, function_ref<bool(const Token &)> isEnd) {
  int64_t open = 0;
  Lexer lexer(text);
  for (Token token = lexer.lex(); token.kind != EndOfFile && !isEnd(token); token = lexer.lex())
    open += int(token.kind == LeftBrace) - int(token.kind == RightBrace);
  return open == 0;
}

/// The declaration is taken to end where another starts a line, and is indented no further. That
/// one may really stand inside it, so the whole source has to be out of balance too.
bool Parser::isBraceMissing() {
  auto isNext = [&](const Token &token) {
    bool opens = token.kind == Def || token.kind == Struct || token.isWord("host") ||
                 token.isWord("device") || token.isWord("kernel");
    return opens && token.startsLine &&
           getIndentation(source, token) <= getIndentation(source, declarationStart);
  };
  if (!lacksBrace)
    lacksBrace =
        !areBalanced(source.substr(declarationStart.text.begin() - source.begin()), isNext) &&
        !areBalanced(source, [](const Token &) { return false; });
  return *lacksBrace;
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
    if (getIndentation(source, current) <= getIndentation(source, open) && isBraceMissing())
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
  Location loc = at(EndOfFile) ? previous.getEndLoc() : current.getLoc();
  Diagnostic &error = diagnostics.error(loc, "expected '}', found " + describe(current));
  error.note(open.getLoc(), "this '{' is never closed");
  if (misalignedBrace.isValid())
    error.note(misalignedBrace, "going by the indentation, this '{' is the one without a '}'");
  throw SyntaxError();
}

} // namespace toy
