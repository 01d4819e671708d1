// Lists the tokens of a file, one to a line.
#include "ch1/Lexer.h"

#include "llvm/Support/Format.h"

namespace toy {

StringRef getCategory(const Token &token) {
  if (token.kind == TokenKind::Error)
    return "error";
  if (token.kind == TokenKind::Name)
    return "name";
  if (token.kind == TokenKind::Number)
    return "number";
  if (token.kind == TokenKind::String)
    return "string";
  return token.isReserved() ? "keyword" : "symbol";
}

LogicalResult dumpTokens(StringRef source, Diagnostics &diagnostics, raw_ostream &os) {
  Lexer lexer(source);
  for (Token token = lexer.lex(); token.kind != TokenKind::EndOfFile; token = lexer.lex()) {
    if (token.kind == TokenKind::Error) {
      diagnostics.error(token.getLoc(), describeProblem(token));
      continue;
    }
    SourcePosition position = diagnostics.getSources().getPosition(token.getLoc());
    std::string place = (Twine(position.line) + ":" + Twine(position.column)).str();
    os << llvm::left_justify(place, 7) << " " << llvm::left_justify(getCategory(token), 8)
       << token.text << "\n";
  }
  return diagnostics.getResult();
}

} // namespace toy
