// Start here. The pipeline of chapter 1:  text -> Lexer -> tokens -> Parser -> AST
#include "ch1/Chapter1.h"

#include "ch1/Parser.h"

namespace toy {

Chapter1::Chapter1() {
  chapter = 1;
  defaultAction = "ast";
  addAction("tokens", "The tokens, with their lines and columns",
            [this](raw_ostream &os) { return dumpTokens(source, diagnostics, os); });
  addAction("ast", "The syntax tree", [this](raw_ostream &os) {
    std::optional<ast::File> file = parse();
    if (file)
      dumpAST(*file, sources, os);
    return success(file.has_value());
  });
}

std::optional<ast::File> Chapter1::parse() {
  ast::File file = times.measure("parse", [&] { return Parser(source, diagnostics).parseFile(); });
  if (failed(diagnostics.getResult()))
    return std::nullopt;
  return file;
}

} // namespace toy
