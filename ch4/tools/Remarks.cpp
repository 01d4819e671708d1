// Merges remarks that repeat, and prints them.
#include "ch4/tools/Remarks.h"

#include "llvm/ADT/StringExtras.h"

namespace toy {

/// A function may have a thousand clones.
constexpr size_t MaxShown = 4;

void Remarks::add(Location loc, Topic topic, const Twine &text, ArrayRef<int64_t> shape) {
  std::vector<Remark> &known = places[loc.getPointer()][topic];
  std::string words = text.str();
  auto remark = llvm::find_if(known, [&](const Remark &other) { return other.text == words; });
  if (remark == known.end())
    remark = known.insert(remark, {words});
  if (!shape.empty() && !llvm::is_contained(remark->shapes, Shape(shape)))
    remark->shapes.emplace_back(shape);
}

static std::string listShapes(ArrayRef<Shape> shapes) {
  auto texts = llvm::map_to_vector(shapes.take_front(MaxShown),
                                   [](const Shape &shape) { return formatShape(shape); });
  return " (for " + llvm::join(texts, ", ") + (shapes.size() > MaxShown ? ", ...)" : ")");
}

std::vector<std::string> Remarks::word(const Place &place) {
  std::vector<std::string> lines;
  for (const std::vector<Remark> &all : llvm::make_second_range(place)) {
    bool doShapesDiffer =
        llvm::any_of(all, [&](const Remark &remark) { return remark.shapes != all[0].shapes; });
    for (const Remark &remark : ArrayRef(all).take_front(MaxShown))
      lines.push_back(remark.text +
                      (doShapesDiffer && !remark.shapes.empty() ? listShapes(remark.shapes) : ""));
    if (all.size() > MaxShown)
      lines.push_back("and " + std::to_string(all.size() - MaxShown) + " more like that");
  }
  return lines;
}

void Remarks::flush(raw_ostream &os) {
  for (const auto &[pointer, place] : std::exchange(places, {})) {
    std::vector<std::string> lines = word(place);
    for (const std::string &line : lines) {
      std::string message =
          formatMessage(sources.getPosition(Location::getFromPointer(pointer)), "remark", line);
      // The source is shown once, under the last remark on it.
      os << (&line == &lines.back() ? message : message.substr(0, message.find('\n') + 1));
    }
  }
}

} // namespace toy
