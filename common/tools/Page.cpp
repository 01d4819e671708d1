// Keeps each distinct line once, however many stages show it.
#include "common/tools/Page.h"

#include "llvm/ADT/StringExtras.h"

namespace toy::explore {

LineId Page::addLine(StringRef text, Location loc, StringRef function) {
  // A constant may have a million elements. Its type, at the end, is worth keeping.
  constexpr size_t Head = 400;
  constexpr size_t Tail = 100;
  text = text.size() <= Head + Tail
             ? strings.save(text)
             : strings.save(text.take_front(Head) + " … " + text.take_back(Tail));
  function = strings.save(function);
  if (text.trim().empty())
    loc = {}; // There would be nothing to see if it were lit.
  auto [entry, isNew] =
      lineIds.try_emplace({text.data(), loc.getPointer(), function.data()}, lines.size());
  if (isNew)
    lines.push_back({text, loc, function});
  return entry->second;
}

void Page::addPass(PassRun pass) {
  pass.stagesBefore = stages.size();
  passes.push_back(std::move(pass));
}

static StringRef findText(const SourceManager &sources, StringRef path) {
  SourceManager::File best;
  for (SourceManager::File file : sources.getFiles()) {
    std::string escaped;
    llvm::raw_string_ostream(escaped).write_escaped(file.name);
    if ((path.ends_with(file.name) || path.ends_with(escaped)) &&
        file.name.size() > best.name.size())
      best = file;
  }
  return best.text;
}

Location Page::getLocation(StringRef path, size_t line, size_t column) {
  auto [entry, isNew] = linesByPath.try_emplace(path);
  std::vector<StringRef> &textLines = entry->second;
  if (isNew)
    llvm::append_range(textLines, llvm::split(findText(sources, path), '\n'));
  if (line == 0 || column == 0 || line > textLines.size())
    return {};
  return Location::getFromPointer(textLines[line - 1].substr(column - 1).begin());
}

void ListingStream::write_impl(const char *data, size_t size) {
  written += size;
  for (char c : StringRef(data, size)) {
    if (c != '\n') {
      line += c;
      continue;
    }
    lines.push_back(page.addLine(line, loc, function));
    line.clear();
  }
}

} // namespace toy::explore
