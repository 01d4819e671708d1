// Shows the work of the lexer and the parser, for -emit=tokens and -emit=ast.
#pragma once

#include "ch1/AST.h"
#include "common/Diagnostics.h"

namespace toy {

/// "name", "number", "keyword" and so on.
StringRef getCategory(const Token &token);

LogicalResult dumpTokens(StringRef source, Diagnostics &diagnostics, raw_ostream &os);

void dumpAST(const ast::File &file, const SourceManager &sources, raw_ostream &os);
void dumpAST(const ast::Stmt &stmt, const SourceManager &sources, raw_ostream &os);

/// Prints no positions. Instead, `current` is the location of each line while that is printed.
void dumpAST(const ast::File &file, raw_ostream &os, Location &current);

} // namespace toy
