// Each statement is compiled afresh, in a Context of its own, so nothing piles up between inputs.
#include "ch6/repl/Evaluator.h"

#include "ch6/codegen/InterruptChecks.h"
#include "ch6/repl/Interrupts.h"
#include "ch6/repl/Reach.h"
#include "common/Driver.h"
#include "common/runtime/Allocator.h"

namespace toy {

Evaluator::Evaluator(const Toolchain &toolchain, ValuePrinter printValue)
    : toolchain(toolchain), printValue(std::move(printValue)),
      compiler(toolchain.sources, toolchain.times, toolchain.nativeOptions),
      jit(toolchain.exports, toolchain.nativeOptions.hasDebugInfo) {}

LogicalResult Evaluator::evaluate(Parser::Input input) {
  before = session;
  LogicalResult result = catchErrors(toolchain.diagnostics, [&] {
    if (hasDefinitions(input) && failed(define(input.declarations)))
      return failure();
    for (ast::StmtPtr &statement : input.statements) {
      if (failed(execute(std::move(statement))))
        return failure();
      freeUnusedBuffers();
    }
    // A destructor cannot be undone, so it waits until all the rest has worked.
    return success(llvm::all_of(replaced, [&](auto &old) { return succeeded(destroy(*old)); }));
  });
  if (failed(result))
    session = before;
  before = {};
  replaced.clear();
  freeUnusedBuffers();
  return result;
}

LogicalResult Evaluator::define(const ast::File &definitions) {
  if (failed(session.define(definitions, toolchain.language.targets, toolchain.diagnostics)))
    return failure();
  Context context;
  ast::File file = gatherReached(definitions, session.definitions);
  Frontend frontend(file, toolchain.language, context, toolchain.diagnostics);
  frontend.repl = session.describeNames();
  frontend.repl.onlyDefines = true;
  return toolchain.times.measure("check", [&] { return frontend.check(); });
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
  StatementFunction function(toolchain, session, std::move(statement));
  std::optional<StatementFunction::Results> results = run(function);
  if (!results)
    return failure();
  // A tensor operation runs to its end, but whoever pressed Ctrl-C does not want its result.
  if (isInterrupted())
    return toolchain.diagnostics.error(loc, "interrupted");

  if (results->value)
    printValue(*results->value);
  if (results->declared)
    if (Variable old = session.declare(std::make_shared<StoredValue>(*results->declared));
        old && old->isOwned)
      replaced.push_back(old);
  for (const StoredValue &variable : results->assigned)
    session.assign(std::make_shared<StoredValue>(variable));
  return success();
}

std::optional<StatementFunction::Results> Evaluator::run(StatementFunction &statement) {
  Context context;
  Module module(context);
  if (failed(toolchain.times.measure("generate-ir", [&] { return statement.generate(module); })) ||
      failed(toolchain.runPasses(module)))
    return std::nullopt;
  insertInterruptChecks(module);

  Function function = StatementFunction::find(module);
  ArrayRef<Type> types = function.getType().getResults();
  std::vector<runtime::Slot> slots(types.size());
  if (failed(jit.run(compiler.compile(module, function), toolchain.diagnostics, toolchain.times,
                     statement.getArguments().data(), slots.data())))
    return std::nullopt;
  return statement.takeResults(types, slots);
}

LogicalResult Evaluator::destroy(const StoredValue &variable) {
  return success(
      run(*StatementFunction::createDestruction(toolchain, session, variable)).has_value());
}

LogicalResult Evaluator::show(ast::StmtPtr statement, const ShowCommand::Action &action) {
  Context context;
  Module module(context);
  StatementFunction function(toolchain, session, std::move(statement));
  return failed(function.generate(module)) ? failure() : action(module, llvm::outs());
}

LogicalResult Evaluator::reset() {
  // As in a program, no destructor runs after an error.
  LogicalResult result = catchErrors(toolchain.diagnostics, [&] {
    return success(llvm::all_of(llvm::reverse(session.variables), [&](const Variable &variable) {
      return !variable->isOwned || succeeded(destroy(*variable));
    }));
  });
  session = {};
  freeUnusedBuffers();
  return result;
}

/// This one sweep frees old values, printed values, and whatever a failed run has left behind.
void Evaluator::freeUnusedBuffers() {
  std::vector<void *> used;
  for (const auto *variables : {&session.variables, &before.variables, &replaced})
    for (const Variable &variable : *variables)
      variable->collectBuffers(used);
  runtime::freeBuffersExcept(used);
}

} // namespace toy
