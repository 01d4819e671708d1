// Exercise: finish a new kind of storage, for the type `!toy.enum<red, green, blue>`.
//
// Two enum types are the same if they have the same labels in the same order. So far the storage
// only counts its labels. Make it keep them, and mend its constructor, `matches` and `print`.
// Keep them in a standard container, on the heap, so that this kind needs its destructor run.
// Then see in --stats that the uniquer has noticed, with no word from you.
#include "ch2/Chapter2.h"
#include "ch2/tools/Tools2.h"

#include "llvm/Support/Process.h"

using namespace toy;

namespace {

struct EnumTypeStorage final : TypeStorage {
  static constexpr StringLiteral Name = "EnumType";
  /// The array and the characters are both borrowed, and are gone soon after the look-up.
  using Key = ArrayRef<StringRef>;

  EnumTypeStorage(Arena &, Key key) : count(key.size()) {}
  /// Poor on purpose: it leaves the work to `matches`.
  static llvm::hash_code hash(Key key) { return key.size(); }
  bool matches(Key key) const { return key.size() == count; }
  void print(raw_ostream &os) const override { os << "!toy.enum<>"; }

  size_t count;
};

Type readEnumType(Reader &reader) {
  std::vector<std::string> words;
  reader.expect("<");
  reader.readList(">", [&] { words.emplace_back(reader.readWord()); });
  SmallVector<StringRef> labels(words.begin(), words.end());
  Type type(reader.getContext().getUniquer().get<EnumTypeStorage>(labels));
  // Storage that kept a pointer to these would often seem to work. This makes sure that it shows.
  for (std::string &word : words)
    std::ranges::fill(word, '?');
  return type;
}

/// Makes a type in each of many contexts, and sees how much of the heap they leave in use.
size_t measureLeakPerContext() {
  constexpr size_t Count = 20'000;
  size_t before = llvm::sys::Process::GetMallocUsage();
  for (size_t i = 0; i < Count; ++i)
    Context().getUniquer().get<EnumTypeStorage>({"a_label_too_long_to_fit_inside_a_string"});
  return (std::max(llvm::sys::Process::GetMallocUsage(), before) - before) / Count;
}

class Exercise : public Chapter2 {
public:
  Exercise() {
    dialect.types["toy.enum"] = readEnumType;
    addAction("leak", "How much memory an enum type leaves behind", [](raw_ostream &os) {
      os << "each context leaks " << measureLeakPerContext() << " bytes\n";
      return success();
    });
  }
};

} // namespace

int main(int argc, char **argv) { return runWithTools<Exercise, Tools2>(argc, argv); }
