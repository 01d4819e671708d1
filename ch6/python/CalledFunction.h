// A function of the program, as a foreign caller sees it.
#pragma once

#include "ch2/frontend/IRGen.h"
#include "ch6/Chapter6.h"
#include "ch6/python/toyc.h"
#include "ch6/repl/Session.h"

namespace toy {

bool isForHost(const ast::FunctionDecl &function);

class CalledFunction {
public:
  /// Throws ProgramError if the session has no such host function.
  CalledFunction(StringRef name, const Session &session);

  // Each of these two fills the module with the function and all that it reaches.

  /// Writes the names of its parameters and of their fields, as JSON.
  LogicalResult describe(Chapter6 &compiler, Module &module, raw_ostream &os) const;
  /// Adds a root that calls it as the request says. Null after an error.
  Function generateRoot(Chapter6 &compiler, Module &module, const toyc_request &request) const;

  /// The files that it is made from, its own first.
  std::vector<SourceManager::File> selectFiles(const SourceManager &sources) const;

private:
  LogicalResult generate(IRGen &gen) const;

  std::shared_ptr<const ast::FunctionDecl> decl;
  ast::File reached;
};

} // namespace toy
