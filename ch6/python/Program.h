// The definitions that a foreign caller has given, and a compiler to make entries of them.
#pragma once

#include "ch6/Chapter6.h"
#include "ch6/python/toyc.h"
#include "ch6/repl/Session.h"

namespace toy {

/// The library is made of the last chapter, with its tools. ch7/library.cpp defines this.
std::shared_ptr<Chapter6> createCompiler();

/// Each method writes its answer or its diagnostics to the stream. toyc.h says what they are.
class Program {
public:
  /// Takes options as toyc does. Throws ProgramError.
  explicit Program(std::vector<std::string> options);

  LogicalResult define(StringRef name, std::optional<StringRef> source, raw_ostream &os);
  LogicalResult describe(StringRef function, raw_ostream &os);
  /// The context has to outlive the entry.
  std::optional<Entry> compile(const toyc_request &request, Context &context, raw_ostream &os);
  /// Does what toyc does with one more option, such as `--emit=llvm`.
  LogicalResult show(const toyc_request &request, const std::string &option, raw_ostream &os);

  const std::vector<std::string> options;
  const std::shared_ptr<Chapter6> compiler = createCompiler();

private:
  LogicalResult add(Session &next, StringRef text, raw_ostream &os);

  Session session; // The REPL's, with no variables.
};

} // namespace toy
