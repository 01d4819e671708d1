// Three ways to remember a module as it is now: as a copy, as a fingerprint, and as text.
#pragma once

#include "ch2/text/Printer.h"

namespace toy {

std::unique_ptr<Module> copyModule(Module &module);

/// While it lives, the context has no listeners: work on a copy is none of their business.
class Silence {
public:
  explicit Silence(Context &context);
  Silence(const Silence &) = delete;
  Silence &operator=(const Silence &) = delete;
  ~Silence();

private:
  Context &context;
  std::vector<Listener *> listeners;
};

/// If a module gives the same one twice, it has not changed in between.
using Fingerprint = std::vector<const void *>;
Fingerprint takeFingerprint(Module &module);

/// Prints a module again and again as it changes. A value keeps its number from one text to the
/// next, so that a diff shows only what changed.
class SteadyPrinter {
public:
  /// The module may be invalid. An operand whose value has been erased gets a new number.
  std::string print(Module &module);

private:
  void print(Function function);

  std::string text;
  llvm::raw_string_ostream os{text};
  llvm::StringMap<Printer> printers; // By function.
};

} // namespace toy
