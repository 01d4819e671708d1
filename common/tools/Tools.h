// The tools only watch the compiler. A main.cpp attaches them, and no lesson includes them.
// Each chapter's tools derive from those of the one before, as the chapters do.
#pragma once

#include "common/Driver.h"
#include "common/tools/Page.h"

namespace toy {

/// Has --explore.
class Tools {
public:
  explicit Tools(Driver &driver);
  Tools(const Tools &) = delete;
  Tools &operator=(const Tools &) = delete;
  virtual ~Tools() = default;

protected:
  /// Runs once the options are read. Gives an exit status if there is nothing more to do.
  virtual std::optional<int> start();
  /// Adds this chapter's stages to the page, until one fails.
  virtual LogicalResult addStages(explore::Page &page) = 0;

  /// For the text of an imported file.
  virtual void addSpans(explore::Page &page, StringRef text) = 0;

  int refuse(const Twine &message) const { return driver.commandLine.refuse(message); }

  std::string pagePath;

private:
  LogicalResult writePage();

  Driver &driver;
};

/// All of a `main`: a compiler, with its tools attached.
template <typename Compiler, typename ItsTools> int runWithTools(int argc, char **argv) {
  Compiler compiler;
  ItsTools tools(compiler);
  return compiler.main(argc, argv);
}

} // namespace toy
