// Shows the work of the lexer and the parser, for -emit=tokens and -emit=ast.
#pragma once

#include "ch1/AST.h"
#include "common/Diagnostics.h"

namespace toy {

LogicalResult dumpTokens(StringRef source, Diagnostics &diagnostics, raw_ostream &os);

void dumpAST(const ast::File &file, const SourceManager &sources, raw_ostream &os);
void dumpAST(const ast::Stmt &stmt, const SourceManager &sources, raw_ostream &os);

} // namespace toy
