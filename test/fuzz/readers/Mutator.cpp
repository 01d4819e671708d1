// Changing bytes nearly always ends in a syntax error. To get past the parser and the reader, most
// mutations here move whole lines, or put one word in the place of another of its sort.
#include "common/LLVM.h"

#include "llvm/ADT/StringExtras.h"

#include <array>
#include <random>

// NOLINTBEGIN(readability-identifier-naming,misc-use-internal-linkage): libFuzzer chose the names.
extern "C" size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t maxSize);
extern "C" size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t maxSize,
                                          unsigned seed);
// NOLINTEND(readability-identifier-naming,misc-use-internal-linkage)

using namespace toy;

static bool isInWord(char c) { return llvm::isAlnum(c) || StringRef("_.%@*").contains(c); }

static std::vector<StringRef> splitWords(StringRef text) {
  std::vector<StringRef> words;
  while (!(text = text.drop_until(isInWord)).empty()) {
    words.push_back(text.take_while(isInWord));
    text = text.drop_front(words.back().size());
  }
  return words;
}

/// A tensor's shape, a number, an operation, a value, a symbol or a name.
static char getSort(StringRef word) {
  if (word.ends_with("f64"))
    return 's';
  if (word.starts_with("toy."))
    return 'o';
  if (llvm::isDigit(word[0]))
    return '0';
  return llvm::isAlpha(word[0]) ? 'a' : word[0];
}

constexpr auto Extremes = std::to_array<StringRef>(
    {"0", "1", "2", "0.5", "1e9", "1e999", "9007199254740992", "f64", "*xf64", "1xf64",
     "1x1x1x1x1x1x1x1x1xf64", "99999x99999xf64", "@main", "private", "toy.cast", "toy.return"});

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t maxSize, unsigned seed) {
  std::minstd_rand random(seed);
  auto pick = [&](const auto &choices) { return choices[random() % choices.size()]; };
  StringRef text(reinterpret_cast<char *>(data), size);
  std::vector<StringRef> words = splitWords(text);
  SmallVector<StringRef> lines;
  text.split(lines, '\n');
  if (words.empty() || random() % 4 == 0)
    return LLVMFuzzerMutate(data, size, maxSize);

  StringRef old = pick(lines);
  std::string replacement;
  if (unsigned choice = random() % 8; choice == 1) {
    replacement = pick(lines);
  } else if (choice == 2) {
    replacement = (pick(lines) + "\n" + old).str();
  } else if (choice > 2) {
    old = pick(words);
    llvm::append_range(words, Extremes);
    llvm::erase_if(words, [&](StringRef word) { return getSort(word) != getSort(old); });
    replacement = pick(words);
  }
  std::string mutated = text.str().replace(old.begin() - text.begin(), old.size(), replacement);
  return mutated.copy(reinterpret_cast<char *>(data), maxSize);
}
