// Reads `loc(...)`, which says where in the source an operation came from.
#include "ch2/text/Reader.h"

namespace toy {

// trailing-location = [ "loc" "(" location ")" ]
void Reader::readTrailingLocation(Location owner) {
  if (!consumeWord("loc"))
    return;
  expect("(");
  readOrigins(statedLocations.emplace_back(owner, Origins()).second);
  expect(")");
}

// alias = "#" NAME "=" "loc" "(" location ")"
// An operation may name an alias that comes later in the file, but another alias may not.
bool Reader::readLocationAlias() {
  if (!consume("#"))
    return false;
  StringRef name = readWord();
  for (StringRef text : {"=", "loc", "("})
    expect(text);
  Origins origins;
  readOrigins(origins);
  expect(")");
  std::optional<Origin> origin = resolve(origins);
  aliases[name] = origin;
  return true;
}

// location = "unknown" | "#" NAME | STRING ":" LINE [ ":" COLUMN [ "to" [ LINE ] ":" COLUMN ] ]
//          | STRING [ "(" location ")" ] | "callsite" "(" location "at" location ")"
//          | "fused" [ "<" attribute ">" ] "[" locations "]"
void Reader::readOrigins(Origins &origins) {
  auto readInner = [&] { nest([&] { readOrigins(origins); }); };
  if (consume("#")) {
    origins.push_back({.alias = readWord()});
  } else if (consumeWord("callsite")) {
    expect("(");
    readInner();
    expect("at");
    readInner();
    expect(")");
  } else if (consumeWord("fused")) {
    if (consume("<"))
      readList(">", [&] { readAttribute(); });
    expect("[");
    readList("]", readInner);
  } else if (isAt("\"")) {
    std::string name = readString();
    if (consume("("))
      return readList(")", readInner);
    if (!consume(":"))
      return;
    int64_t line = readInteger();
    origins.push_back({name, line, consume(":") ? readInteger() : 1});
    if (consumeWord("to"))
      while (consume(":") || isAtDigit())
        readInteger();
  } else if (!consumeWord("unknown")) {
    failHere("expected a location, such as \"a.toy\":2:3");
  }
}

std::optional<Reader::Origin> Reader::resolve(ArrayRef<Origin> origins) const {
  std::optional<Origin> best;
  for (const Origin &origin : origins) {
    if (!origin.alias.empty() && !aliases.contains(origin.alias))
      throw LocatedError(Location::getFromPointer(origin.alias.begin()),
                         "the location alias '#" + origin.alias.str() + "' is never defined");
    if (!best && (!origin.alias.empty() || origin.line > 0))
      best = origin.alias.empty() ? origin : aliases.lookup(origin.alias);
  }
  return best;
}

void Reader::redirectLocations(SourceManager *sources) {
  for (const auto &[owner, origins] : statedLocations)
    if (std::optional<Origin> origin = resolve(origins); origin && sources && owner.isValid())
      sources->redirect(owner, origin->file, origin->line, origin->column);
}

} // namespace toy
