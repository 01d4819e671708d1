// Checks the options of --explore, and writes its page ahead of any action.
#include "common/tools/Tools.h"

#include "common/runtime/Files.h"

namespace toy {

Tools::Tools(Driver &driver) : driver(driver) {
  driver.commandLine.addText("--explore", "PAGE", pagePath,
                             "Write an HTML page that shows every stage, and run nothing");
  driver.commandLine.addCheck([this] { return start(); });
}

std::optional<int> Tools::start() {
  if (pagePath.empty())
    return std::nullopt;
  if (std::optional<int> status = driver.protectInput("--explore", pagePath))
    return status;
  // In `toyc --explore program.toy`, the page's name has been forgotten.
  if (pagePath.ends_with(".toy") || pagePath.ends_with(".mlir"))
    return refuse("--explore takes the page to write, and '" + pagePath +
                  "' is named like a program; try --explore=page.html");
  const std::string &output = driver.outputPath;
  if (!output.empty() && driver.actionName.empty())
    return refuse("with --explore, -o needs an -emit");
  if (pagePath == output ||
      (!output.empty() && output != "-" && runtime::isSameFile(pagePath, output)))
    return refuse("--explore and -o name the same file");

  if (driver.inputPath.empty())
    driver.inputPath = std::string("-");
  driver.action = [this, chosen = driver.action](raw_ostream &os) {
    return success(succeeded(writePage()) && (driver.actionName.empty() || succeeded(chosen(os))));
  };
  return std::nullopt;
}

/// A program with an error gets its page too.
LogicalResult Tools::writePage() {
  explore::Page page(driver.sources);
  LogicalResult result = catchErrors(driver.diagnostics, [&] { return addStages(page); });
  if (driver.sources.hasMetOutput)
    return failure();
  for (SourceManager::File file : driver.sources.getFiles())
    if (file.text.data() != driver.source.data())
      addSpans(page, file.text);
  std::string html = driver.times.measure(
      "page", [&] { return explore::renderHtml(page, driver.chapter, driver.diagnostics); });
  if (pagePath == "-")
    (llvm::outs() << html).flush();
  else
    runtime::writeWholeFile(pagePath, {html});
  return result;
}

} // namespace toy
