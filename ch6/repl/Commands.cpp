// The inputs that start with a colon.
#include "ch1/AST.h"
#include "ch6/repl/Repl.h"
#include "ch6/repl/Session.h"
#include "common/Diagnostics.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Format.h"

namespace toy {

static Location getLoc(StringRef text) { return Location::getFromPointer(text.begin()); }

void Repl::addCommands() {
  commands = {
      {"help", "[NAME]", "Show this list, or explain one builtin",
       [this](StringRef name) { return name.empty() ? printHelp() : explain(name); }},
      {"vars", "", "List the variables", [this](StringRef) { return listVariables(); }},
      {"load", "FILE", "Read a file as one input", std::bind_front(&Repl::load, this)},
      {"reset", "", "Forget every variable, function and struct",
       [this](StringRef) { return evaluator.reset(); }},
      {"quit", "", "Leave",
       [this](StringRef) {
         isDone = true;
         return success();
       }},
      {"time", "EXPR", "Run it, and say how long compiling and running took",
       std::bind_front(&Repl::time, this)},
      {"ast", "EXPR", "Show the syntax tree", std::bind_front(&Repl::showAST, this)},
  };
  for (const Chapter6::ShowCommand &command : compiler.showCommands)
    commands.push_back(
        {command.name, "EXPR", command.help, std::bind_front(&Repl::show, this, command)});
}

LogicalResult Repl::runCommand(StringRef text) {
  text = text.trim();
  StringRef name = text.drop_front().take_while(llvm::isAlnum);
  StringRef argument = text.drop_front(1 + name.size()).ltrim();
  if (argument.starts_with('#'))
    argument = argument.take_front(0);
  std::string quoted = ("':" + name + "'").str();

  auto command = llvm::find_if(commands, [&](const Command &each) { return each.name == name; });
  if (command == commands.end() && name == "ptx")
    return diagnostics.error(getLoc(text), describeLaterFeature(quoted, 7));
  if (command == commands.end())
    return diagnostics.error(getLoc(text), "unknown command " + quoted + "; ':help' lists them");
  if (command->argument.empty() && !argument.empty())
    return diagnostics.error(getLoc(argument), quoted + " takes no argument");
  if (!command->argument.empty() && !command->argument.starts_with('[') && argument.empty())
    return diagnostics.error(getLoc(argument),
                             "expected " + command->argument + " after " + quoted);
  return command->run(argument);
}

/// Gradients have a syntax of their own, and so are not among the language's builtins.
std::map<StringRef, StringRef> Repl::getHelpTexts() const {
  std::map<StringRef, StringRef> texts = {
      {"grad", "grad(f)(x, ...): the gradient of f(x, ...) by x"},
      {"value_and_grad", "value_and_grad(f)(x, ...): f(x, ...), and its gradient by x"}};
  for (const auto &[name, builtin] : compiler.language.builtins)
    texts[name] = builtin->help;
  return texts;
}

static void printHelpText(StringRef name, StringRef text) {
  auto [call, meaning] = text.split(": ");
  llvm::outs() << "  " << llvm::left_justify(call.empty() ? name : call, 29) << meaning << "\n";
}

LogicalResult Repl::explain(StringRef name) const {
  std::map<StringRef, StringRef> texts = getHelpTexts();
  if (!texts.contains(name))
    return diagnostics.error(getLoc(name),
                             "there is no builtin '" + name + "'; ':help' lists them");
  printHelpText(name, texts[name]);
  return success();
}

LogicalResult Repl::printHelp() const {
  raw_ostream &os = llvm::outs();
  os << "Type a function, a struct, a statement or an expression. It goes on until it can be\n"
        "complete, and its last ';' is optional. An input that fails changes nothing.\n\n";
  for (const Command &command : commands)
    os << "  :" << llvm::left_justify(command.name + " " + command.argument.str(), 13)
       << command.help << "\n";
  os << "\nThe builtins, to which import \"std.toy\"; adds sort, softmax, eye and others:\n";
  for (const auto &[name, text] : getHelpTexts())
    printHelpText(name, text);
  os << "\nEXPR may be a statement too. Tab completes a name, Up and Ctrl-R recall a line, Ctrl-C\n"
        "stops a loop or drops what is typed, and Ctrl-D leaves.\n";
  return success();
}

LogicalResult Repl::listVariables() const {
  for (const Variable &variable : evaluator.getSession().variables) {
    llvm::outs() << variable->name << ": " << describeType(*variable);
    if (!variable->isStruct() && variable->shape.empty())
      llvm::outs() << " = " << formatNumber(variable->scalar);
    llvm::outs() << "\n";
  }
  return success();
}

LogicalResult Repl::load(StringRef path) {
  // Quotes are optional, but only they let a name hold " #".
  path = path.consume_front("\"") ? path.split('"').first : path.split(" #").first.rtrim();
  StringRef text;
  try {
    text = compiler.sources.addFile(path == "-" ? "./-" : path);
  } catch (const ProgramError &error) {
    return diagnostics.error(getLoc(path), error.what());
  }
  return evaluateFile(text);
}

LogicalResult Repl::time(StringRef text) {
  PhaseTimes before = compiler.times;
  if (failed(evaluate(text)))
    return failure();
  PhaseTimes::Milliseconds all = compiler.times.getTotal() - before.getTotal();
  PhaseTimes::Milliseconds running = compiler.times.get("run") - before.get("run");
  llvm::outs() << llvm::format("compiled in %.3f ms, ran in %.3f ms\n", (all - running).count(),
                               running.count());
  return success();
}

LogicalResult Repl::showAST(StringRef text) {
  std::optional<Parser::Input> input = parse(text);
  if (!input)
    return failure();
  if (hasDefinitions(*input))
    dumpAST(input->declarations, compiler.sources, llvm::outs());
  for (const ast::StmtPtr &statement : input->statements)
    dumpAST(*statement, compiler.sources, llvm::outs());
  return success();
}

LogicalResult Repl::show(const Chapter6::ShowCommand &command, StringRef text) {
  std::optional<Parser::Input> input = parse(text);
  if (!input)
    return failure();
  if (input->statements.size() != 1 || hasDefinitions(*input))
    return diagnostics.error(getLoc(text), "':" + command.name +
                                               "' takes one expression or statement; to see a "
                                               "function, show a call of it");
  return evaluator.show(std::move(input->statements.front()), command.action);
}

} // namespace toy
