// No valid token runs over two lines, so the lexer can count the brackets of each line as it comes.
#include "ch6/repl/InputReader.h"

#include "ch1/Lexer.h"
#include "ch1/Parser.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Error.h"

#include <cstdio>

namespace toy {

using enum TokenKind;

LineSource::Status PipedLines::readLine(std::string &line, bool) {
  line.clear();
  for (int c = 0; c != '\n' && (c = std::getchar()) != EOF; checkSourceSize(line, "an input"))
    line += char(c);
  if (std::ferror(stdin))
    fail("cannot read '<stdin>': " + llvm::errnoAsErrorCode().message());
  return line.empty() ? Status::End : Status::Line;
}

std::optional<StringRef> InputReader::read() {
  std::string text;
  int64_t firstLine = linesRead + 1;
  open.clear();
  do {
    std::string line = std::exchange(command, "");
    LineSource::Status status =
        line.empty() ? lines.readLine(line, /*continues=*/!text.empty()) : LineSource::Status::Line;
    if (status == LineSource::Status::Cancelled) {
      lines.remember(text);
      return "";
    }
    if (status == LineSource::Status::End)
      break; // If the input is not whole, the parser will say so.
    if (!text.empty() && open.empty() && StringRef(line).ltrim().starts_with(':')) {
      command = line;
      break;
    }
    ++linesRead;
    checkSourceSize(text += line, "an input");
    if (StringRef(text).ltrim().starts_with(":load"))
      break; // A file's name is not Toy.
    trackBrackets(line);
  } while (!open.empty() || isCutShort(text));

  if (text.empty())
    return std::nullopt;
  lines.remember(text);
  return sources.addText("<repl>", text, firstLine);
}

bool InputReader::isCutShort(StringRef text) const {
  if (text = text.ltrim(); text.consume_front(":"))
    text = text.drop_while(llvm::isAlnum);
  Diagnostics ignored(sources);
  Parser parser(text, ignored);
  parser.parseInput();
  return parser.hasRunOut();
}

void InputReader::trackBrackets(StringRef line) {
  size_t openBefore = open.size();
  Lexer lexer(line);
  for (Token token = lexer.lex(); token.kind != EndOfFile; token = lexer.lex()) {
    if (llvm::is_contained({LeftParen, LeftBracket, LeftBrace}, token.kind))
      open.push_back(token.kind);
    else if (token.kind == RightParen)
      close(LeftParen);
    else if (token.kind == RightBracket)
      close(LeftBracket);
    else if (token.kind == RightBrace)
      close(LeftBrace);
    else if (token.kind == Error && token.text.starts_with('"') &&
             !token.text.drop_front().ends_with('"'))
      open.resize(std::min(open.size(), openBefore)); // The string has swallowed their partners.
  }
}

/// A wrong bracket must neither end a block early nor swallow the inputs that follow. So a `}`
/// closes all that is open in its block, and the other two close each other, but never a block.
void InputReader::close(TokenKind opener) {
  if (opener == LeftBrace)
    while (!open.empty() && open.back() != LeftBrace)
      open.pop_back();
  if (!open.empty() && (opener == LeftBrace || open.back() != LeftBrace))
    open.pop_back();
}

} // namespace toy
