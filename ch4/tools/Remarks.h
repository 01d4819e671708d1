// --remarks: what the passes decided, and why, at the lines of the source.
#pragma once

#include "ch2/ir/Observer.h"
#include "ch4/passes/PassManager.h"

#include <map>

namespace toy {

/// Remarks on one place come in this order.
enum class Topic : uint8_t {
  Specialize,
  Grad,
  Inline,
  Fuse,
  Memory,
  Offload,
  Schedule,
  Parallel,
  Vector
};

class Remarks {
public:
  explicit Remarks(const SourceManager &sources) : sources(sources) {}

  /// Specialising and inlining make copies of code, and their fates may differ. If they do, `shape`
  /// tells them apart.
  void add(Location loc, Topic topic, const Twine &text, ArrayRef<int64_t> shape = {});

  /// Prints them in source order, each once, and forgets them.
  void flush(raw_ostream &os);

  const SourceManager &sources;

private:
  struct Remark {
    std::string text;
    std::vector<Shape> shapes;
  };
  using Place = std::map<Topic, std::vector<Remark>>;
  static std::vector<std::string> word(const Place &place);

  std::map<const char *, Place> places; // One input is one buffer, so this is source order.
};

/// Puts what one chapter's passes say into the user's words.
class Remarker : public Observer {
public:
  explicit Remarker(Remarks &remarks) : remarks(remarks) {}

protected:
  Remarks &remarks;
};

using Remarkers = std::vector<std::unique_ptr<Remarker>>;

} // namespace toy
