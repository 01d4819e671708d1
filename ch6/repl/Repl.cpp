// The loop itself, and what differs between a terminal and a pipe.
#include "ch6/repl/Repl.h"

#include "ch6/repl/Session.h"
#include "ch6/repl/Terminal.h"
#include "common/Driver.h"
#include "common/runtime/Print.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Process.h"
#include "llvm/Support/Regex.h"

namespace toy {

using llvm::sys::Process;

Repl::Repl(Chapter6 &compiler)
    : compiler(compiler), diagnostics(compiler.diagnostics),
      isAtTerminal(Process::StandardInIsUserInput()),
      evaluator(compiler, isAtTerminal ? printSummary : printInFull) {
  addCommands();
  bool wantsColor = isAtTerminal && Process::GetEnv("NO_COLOR").value_or("").empty();
  llvm::outs().enable_colors(wantsColor && Process::StandardOutHasColors());
  llvm::errs().enable_colors(wantsColor && Process::StandardErrHasColors());
}

LogicalResult Repl::run(StringRef firstFile) {
  std::unique_ptr<LineSource> lines = std::make_unique<PipedLines>();
  if (isAtTerminal) {
    lines =
        std::make_unique<Terminal>([this] { return listWords(); }, llvm::outs().colors_enabled());
    llvm::outs() << "Toy, chapter " << compiler.chapter
                 << ". Type :help for help, and Ctrl-D to leave.\n";
    llvm::outs().flush();
  }
  if (!firstFile.empty())
    attempt([&] { return evaluateFile(compiler.sources.addFile(firstFile)); });

  InputReader reader(*lines, compiler.sources);
  for (std::optional<StringRef> text; !isDone && (text = reader.read());)
    attempt([&] { return text->ltrim().starts_with(':') ? runCommand(*text) : evaluate(*text); });
  attempt([&] { return evaluator.reset(); });
  return success(isAtTerminal || !hasFailed);
}

/// Whatever goes wrong in `work`, it is reported, and the REPL can go on.
void Repl::attempt(function_ref<LogicalResult()> work) {
  InterruptCatcher catcher;
  runtime::ScopedOutput output([&](std::string_view text) {
    if (isInterrupted())
      fail("interrupted");
    llvm::outs() << text;
    llvm::outs().flush();
    isDone |= llvm::outs().has_error(); // Nobody is listening any more.
    checkStandardOutput();
  });
  hasFailed |= failed(catchErrors(diagnostics, work));
  printErrors();
}

void Repl::printErrors() {
  std::string text;
  llvm::raw_string_ostream stream(text);
  diagnostics.flush(stream);
  if (isAtTerminal && isInterrupted() && !text.empty())
    llvm::errs() << "\n"; // After the ^C that the terminal has shown.

  static const llvm::Regex Heading("^([^:]*(:[0-9]+:[0-9]+)?: )(error:|note:)");
  for (StringRef rest = text; !rest.empty();) {
    StringRef line;
    std::tie(line, rest) = rest.split('\n');
    if (SmallVector<StringRef> parts;
        llvm::errs().colors_enabled() && Heading.match(line, &parts)) {
      auto color = parts.back() == "error:" ? raw_ostream::RED : raw_ostream::CYAN;
      ((llvm::errs() << parts[1]).changeColor(color, /*Bold=*/true) << parts.back()).resetColor();
      line.consume_front(parts.front());
    }
    llvm::errs() << line << "\n";
  }
}

std::optional<Parser::Input> Repl::parse(StringRef text) {
  Parser::Input input =
      compiler.times.measure("parse", [&] { return Parser(text, diagnostics).parseInput(); });
  if (failed(diagnostics.getResult()))
    return std::nullopt;
  return input;
}

LogicalResult Repl::evaluate(StringRef text) {
  std::optional<Parser::Input> input = parse(text);
  return input ? evaluator.evaluate(std::move(*input)) : failure();
}

/// Whether its only statements are `var`s, and its functions would use some of those as constants.
bool Repl::needsConstants(const Parser::Input &input) const {
  ast::File file = input.declarations;
  for (const ast::StmtPtr &statement : input.statements) {
    const auto *declaration = dyn_cast<ast::DeclarationStmt>(statement.get());
    if (!declaration)
      return false;
    file.constants.emplace_back(&declaration->variable, [](const auto *) {}); // Only borrowed.
  }
  Diagnostics ignored(compiler.sources);
  Frontend frontend(file, compiler.language, compiler.context, ignored);
  resolveNames(frontend);
  DenseSet<const ast::VarDecl *> used;
  for (const ast::FunctionDecl *function : ast::getAllFunctions(file))
    ast::walkExpressions(*function->body, [&](const ast::Expr &expr) {
      used.insert(frontend.bindings.variables.lookup(dyn_cast<ast::VariableExpr>(&expr)));
    });
  return llvm::any_of(file.constants,
                      [&](const auto &constant) { return used.contains(constant.get()); });
}

/// No function sees a variable, so a file with constants has to be read as a program is.
LogicalResult Repl::evaluateFile(StringRef text) {
  std::optional<Parser::Input> input = parse(text);
  if (!input)
    return failure();
  if (needsConstants(*input))
    *input = {Parser(text, diagnostics).parseFile(), {}};
  return failed(diagnostics.getResult()) ? failure() : evaluator.evaluate(std::move(*input));
}

std::vector<std::string> Repl::listWords() const {
  const Session &session = evaluator.getSession();
  std::vector<std::string> words;
  llvm::transform(commands, std::back_inserter(words),
                  [](const Command &command) { return ":" + command.name; });
  for (const Spelling &spelling : getSpellings())
    words.emplace_back(spelling.text);
  for (const auto &[builtin, text] : getHelpTexts())
    words.emplace_back(builtin);
  for (const Variable &variable : session.variables)
    words.emplace_back(variable->name);
  for (const auto &[name, named] : session.definitions) {
    if (!named.functions.empty() || !named.structs.empty() || !named.constants.empty())
      words.push_back(name);
    for (const auto &decl : named.structs)
      for (const ast::VarDecl &field : decl->fields)
        words.emplace_back(field.name);
  }
  return words;
}

} // namespace toy
