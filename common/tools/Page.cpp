// Keeps each distinct line once, however many stages show it.
#include "common/tools/Page.h"

namespace toy::explore {

LineId Page::addLine(StringRef text, Location loc, StringRef function) {
  // A constant may have a million elements. Its type, at the end, is worth keeping.
  constexpr size_t Head = 400;
  constexpr size_t Tail = 100;
  text = text.size() <= Head + Tail
             ? strings.save(text)
             : strings.save(text.take_front(Head) + " … " + text.take_back(Tail));
  function = strings.save(function);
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

Location Page::getLocation(size_t line, size_t column) {
  if (lineStarts.empty())
    for (StringRef rest = source; !rest.empty(); rest = rest.split('\n').second)
      lineStarts.push_back(rest.data() - source.data());
  if (line == 0 || column == 0 || line > lineStarts.size())
    return {};
  return Location::getFromPointer(source.substr(lineStarts[line - 1] + column - 1).begin());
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
