// Each statement is compiled afresh, in a Context of its own, so nothing piles up between inputs.
#include "ch6/repl/Evaluator.h"

#include "ch4/specialize/Specializer.h"
#include "ch6/repl/Interrupts.h"
#include "ch6/repl/Session.h"
#include "common/Driver.h"
#include "common/runtime/Allocator.h"

namespace toy {

Evaluator::Evaluator(Chapter6 &compiler, ValuePrinter printValue)
    : compiler(compiler), printValue(std::move(printValue)) {}

LogicalResult Evaluator::evaluate(Parser::Input input) {
  std::vector<Variable> oldVariables = session.variables;
  Importer oldImporter = session.importer;
  DefinitionTable oldDefinitions;
  LogicalResult result = catchErrors(compiler.diagnostics, [&] {
    if (hasDefinitions(input)) {
      if (failed(session.importer.addImports(input.declarations, compiler.sources,
                                             compiler.diagnostics)))
        return failure();
      oldDefinitions = session.getNamesakes(input.declarations);
      if (failed(define(input.declarations)))
        return failure();
    }
    for (ast::StmtPtr &statement : input.statements)
      if (failed(execute(std::move(statement))))
        return failure();
    // A destructor cannot be undone, so it waits until all the rest has worked.
    for (const Variable &old : replaced) {
      if (failed(destroy(old)))
        return failure();
      llvm::erase_if(oldVariables, [&](const Variable &each) { return each->decl == old->decl; });
    }
    return success();
  });
  if (failed(result)) {
    session.variables = oldVariables;
    session.importer = oldImporter;
    for (const auto &[name, old] : oldDefinitions)
      session.definitions[name] = old;
  }
  oldVariables.clear(); // They may be the last to hold some buffers.
  replaced.clear();
  runtime::releaseSpareBuffers();
  return result;
}

LogicalResult Evaluator::define(const ast::File &definitions) {
  if (failed(session.define(definitions, compiler.language.targets, compiler.diagnostics)))
    return failure();
  Context context;
  ast::File file = gatherReached(definitions, session.definitions);
  SessionFrontend frontend(file, session, compiler, context);
  if (failed(compiler.times.measure("check", [&] { return frontend.checkDefinitions(); })))
    return failure();
  for (const ast::FunctionDecl *function : ast::getAllFunctions(definitions))
    warnOfLostWork(frontend, *function);
  return success();
}

/// Null unless the statement is just the name of a variable.
static Variable getNamedVariable(const ast::Stmt &statement, const Session &session) {
  const auto *plain = dyn_cast<ast::ExprStmt>(&statement);
  const auto *use = plain ? dyn_cast<ast::VariableExpr>(plain->expr.get()) : nullptr;
  return use ? session.findVariable(use->name) : nullptr;
}

LogicalResult Evaluator::execute(ast::StmtPtr statement) {
  // A function would have to return a copy, which may be huge or, if it is owned, not allowed.
  if (Variable variable = getNamedVariable(*statement, session)) {
    printValue(*variable);
    return success();
  }
  Location loc = statement->loc;
  StatementFunction function(compiler, session);
  if (failed(compiler.times.measure("generate-ir",
                                    [&] { return function.generate(std::move(statement)); })))
    return failure();
  std::optional<StatementFunction::Results> results = run(function);
  if (!results)
    return failure();
  // A tensor operation runs to its end, but whoever pressed Ctrl-C does not want its result.
  if (isInterrupted())
    return compiler.diagnostics.error(loc, "interrupted");

  if (results->value)
    printValue(*results->value);
  for (const StoredValue &variable : results->declared)
    if (Variable old = session.declare(std::make_shared<StoredValue>(variable));
        old && old->isOwned)
      replaced.push_back(old);
  for (const StoredValue &variable : results->assigned)
    session.assign(std::make_shared<StoredValue>(variable));
  return success();
}

std::optional<StatementFunction::Results> Evaluator::run(StatementFunction &statement) {
  std::optional<Entry> entry =
      compiler.compile(statement.module, StatementFunction::Name, statement.argumentTypes);
  if (!entry)
    return std::nullopt;
  std::optional<std::vector<Tensor>> results = compiler.times.measure(
      "run", [&] { return entry->call(statement.arguments, compiler.diagnostics); });
  if (!results)
    return std::nullopt;
  return statement.takeResults(*results, entry->signature.results);
}

LogicalResult Evaluator::destroy(const Variable &variable) {
  StatementFunction function(compiler, session);
  return success(succeeded(function.generateDestruction(variable)) && run(function));
}

LogicalResult Evaluator::show(ast::StmtPtr statement, const Chapter6::ModuleAction &action) {
  StatementFunction function(compiler, session);
  if (failed(function.generate(std::move(statement))))
    return failure();
  makeRoot(function.module.lookup(StatementFunction::Name), function.argumentTypes);
  return action(function.module, llvm::outs());
}

LogicalResult Evaluator::reset() {
  // As in a program, no destructor runs after an error.
  LogicalResult result = catchErrors(compiler.diagnostics, [&] {
    return success(llvm::all_of(llvm::reverse(session.variables), [&](const Variable &variable) {
      return !variable->isOwned || succeeded(destroy(variable));
    }));
  });
  session = {};
  runtime::releaseSpareBuffers();
  return result;
}

} // namespace toy
