// As in the REPL, only syntax trees are kept. Each request compiles the definitions that it
// reaches.
#include "ch6/python/Program.h"

#include "ch1/Parser.h"
#include "ch6/python/CalledFunction.h"

#include "llvm/Support/JSON.h"

namespace toy {

Program::Program(std::vector<std::string> options) : options(std::move(options)) {
  compiler->configure(this->options);
  compiler->expectedCalls = 1e5; // The loop around a call is in another language, out of our sight.
}

static LogicalResult attempt(Chapter6 &compiler, raw_ostream &os,
                             function_ref<LogicalResult()> work) {
  LogicalResult result = catchErrors(compiler.diagnostics, work);
  compiler.diagnostics.flush(os);
  return result;
}

LogicalResult Program::define(StringRef name, std::optional<StringRef> source, raw_ostream &os) {
  return attempt(*compiler, os, [&] {
    Session next = session;
    if (source)
      checkSourceSize(*source, "the program");
    SourceManager &sources = compiler->sources;
    if (failed(add(next, source ? sources.addText(name, *source) : sources.addFile(name), os)))
      return failure();
    session = std::move(next);
    return success();
  });
}

static llvm::json::Array listHostFunctions(const ast::File &file, bool areImported) {
  llvm::json::Array names;
  for (const auto &function : file.functions)
    if (isForHost(*function) && bool(function->origin) == areImported)
      names.push_back(function->name);
  return names;
}

LogicalResult Program::add(Session &next, StringRef text, raw_ostream &os) {
  Diagnostics &diagnostics = compiler->diagnostics;
  ast::File file = Parser(text, diagnostics).parseFile();
  if (failed(diagnostics.getResult()) ||
      failed(next.importer.addImports(file, compiler->sources, diagnostics)) ||
      failed(next.define(file, compiler->language.targets, diagnostics)))
    return failure();

  Context context;
  ast::File reached = gatherReached(file, next.definitions);
  Frontend frontend(reached, compiler->language, context, diagnostics);
  if (failed(frontend.check()))
    return failure();
  std::string warnings;
  llvm::raw_string_ostream stream(warnings);
  llvm::SaveAndRestore<raw_ostream *> redirection(diagnostics.warnings, &stream);
  for (const ast::FunctionDecl *function : ast::getAllFunctions(file))
    warnOfLostWork(frontend, *function);
  os << llvm::json::Value(llvm::json::Object{{"functions", listHostFunctions(file, false)},
                                             {"imported", listHostFunctions(file, true)},
                                             {"warnings", llvm::json::fixUTF8(warnings)}});
  return success();
}

LogicalResult Program::describe(StringRef function, raw_ostream &os) {
  return attempt(*compiler, os, [&] {
    Context context;
    Module module(context);
    return CalledFunction(function, session).describe(*compiler, module, os);
  });
}

std::optional<Entry> Program::compile(const toyc_request &request, Context &context,
                                      raw_ostream &os) {
  std::optional<Entry> entry;
  std::ignore = attempt(*compiler, os, [&] {
    Module module(context);
    Function root =
        CalledFunction(request.function, session).generateRoot(*compiler, module, request);
    if (root)
      entry = compiler->compile(module, root.getName().str(), root.getType().getInputs());
    return success(entry.has_value());
  });
  return entry;
}

/// Options last for as long as a compiler does, so this takes a new one.
LogicalResult Program::show(const toyc_request &request, const std::string &option,
                            raw_ostream &os) {
  std::shared_ptr<Chapter6> other = createCompiler();
  std::vector<std::string> all = options;
  all.push_back(option);
  other->configure(all);

  CalledFunction called(request.function, session);
  for (SourceManager::File file : called.selectFiles(compiler->sources))
    other->sources.borrow(file);
  other->source = other->sources.getFiles().front().text;
  other->generateModule = [&](Module &module) {
    return success(bool(called.generateRoot(*other, module, request)));
  };
  return attempt(*other, os, [&] { return other->action(os); });
}

} // namespace toy
