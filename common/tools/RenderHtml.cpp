// Writes the page: the files in web/, with the recording as JSON. model.js reads it back.
#include "common/tools/Page.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/ConvertUTF.h"
#include "llvm/Support/JSON.h"

// toyc carries the page inside itself, so that it works wherever it is copied to.
#define INCLUDE(file) ".incbin \"" TOY_WEB_DIRECTORY "/" file "\"\n"
// clang-format off
asm(".pushsection .rodata\n"
    "ExplorerHtml:" INCLUDE("page.html") ".byte 0\n"
    "ExplorerStyle:" INCLUDE("page.css") ".byte 0\n"
    "ExplorerScript:" INCLUDE("model.js") INCLUDE("syntax.js") INCLUDE("ranking.js")
                      INCLUDE("dom.js") INCLUDE("view.js") INCLUDE("source.js")
                      INCLUDE("listing.js") INCLUDE("lists.js") INCLUDE("about.js")
                      INCLUDE("address.js") INCLUDE("page.js") ".byte 0\n"
    ".popsection");
// clang-format on
extern "C" [[gnu::visibility("hidden")]] const char ExplorerHtml[], ExplorerStyle[],
    ExplorerScript[];

namespace toy::explore {
namespace {

/// Writes the source files as one text, and every location as an offset into that as JavaScript
/// sees it, or -1 for nowhere.
class JsonWriter {
public:
  JsonWriter(const Page &page, raw_ostream &os) : page(page), json(os) {
    for (SourceManager::File file : page.sources.getFiles())
      addSource(file);
  }

  void write(unsigned chapter, const Diagnostics &diagnostics);

private:
  struct Source {
    SourceManager::File file;
    std::vector<uint32_t> offsets; // For each byte, and for the end.
  };

  void addSource(SourceManager::File file);
  void writeLines();

  void put(int64_t number) { json.value(number); }
  void put(StringRef text) {
    json.value(llvm::json::isUTF8(text) ? text.str() : llvm::json::fixUTF8(text));
  }
  void put(Location loc);
  void put(const Source &source) {
    putObject("name", source.file.name, "begin", source.offsets.front());
  }
  void put(const Edit &edit) {
    putObject("start", edit.start, "removed", edit.removed, "added", edit.added);
  }
  void put(const Rewrite &rewrite) {
    putObject("rule", rewrite.rule, "at", rewrite.loc, "diff", rewrite.diff);
  }
  void put(const Stage &stage) {
    putObject("name", stage.name, "summary", stage.summary, "syntax", stage.syntax, "isMain",
              stage.isMain, "lines", stage.lines);
  }
  void put(const PassRun &pass) {
    putObject("name", pass.name, "summary", pass.summary, "stagesBefore", pass.stagesBefore, "diff",
              pass.diff, "rewrites", pass.rewrites);
  }
  void put(const Page::Span &span) { putObject("begin", span.begin, "end", span.end); }
  void put(const Page::Clone &clone) {
    putObject("name", clone.name, "original", clone.original, "pass", clone.pass);
  }
  void put(const Page::Merge &merge) {
    putObject("from", merge.from, "to", merge.to, "pass", merge.pass);
  }
  void put(const Page::Twin &twin) {
    putObject("function", twin.function, "dropped", twin.dropped, "kept", twin.kept);
  }
  void put(const Page::Schedule &schedule) {
    putObject("axes", schedule.axes, "loops", schedule.loops, "places", schedule.places, "root",
              schedule.root);
  }
  void put(const Diagnostic &error) {
    putObject("at", error.loc, "message", error.message, "notes", error.notes);
  }

  template <typename Element> void put(const std::vector<Element> &elements) {
    json.array([&] {
      for (const Element &element : elements)
        put(element);
    });
  }

  /// Takes keys and values in turn.
  template <typename... Members> void putObject(const Members &...members) {
    json.object([&] { putMembers(members...); });
  }
  template <typename Member, typename... Rest>
  void putMembers(StringRef key, const Member &member, const Rest &...rest) {
    json.attributeBegin(key);
    put(member);
    json.attributeEnd();
    if constexpr (sizeof...(rest) > 0)
      putMembers(rest...);
  }

  const Page &page;
  llvm::json::OStream json;
  std::string text;
  uint32_t units = 0; // In the text.
  std::vector<Source> sources;
};

/// A location counts bytes, and JavaScript counts UTF-16 units. A stray byte becomes U+FFFD.
void JsonWriter::addSource(SourceManager::File file) {
  // An imported file has a line above it, for its name.
  if (!sources.empty()) {
    StringRef gap = text.ends_with('\n') ? "\n" : "\n\n";
    text += gap;
    units += gap.size();
  }
  std::vector<uint32_t> &offsets = sources.emplace_back(Source{file}).offsets;
  for (StringRef rest = file.text; !rest.empty();) {
    size_t size = llvm::getUTF8SequenceSize(rest.bytes_begin(), rest.bytes_end());
    text += size == 0 ? "\uFFFD" : rest.take_front(size);
    size = std::max<size_t>(size, 1);
    offsets.insert(offsets.end(), size, units);
    units += size == 4 ? 2 : 1;
    rest = rest.drop_front(size);
  }
  offsets.push_back(units);
}

void JsonWriter::put(Location loc) {
  const char *pointer = loc.getPointer();
  for (const auto &[file, offsets] : sources)
    if (pointer >= file.text.begin() && pointer <= file.text.end())
      return put(offsets[pointer - file.text.begin()]);
  put(-1);
}

/// These are most of the file, so they go column by column, and each string is written once.
void JsonWriter::writeLines() {
  std::vector<StringRef> strings;
  DenseMap<const char *, int64_t> numbers; // The page has made equal strings share their bytes.
  auto getNumber = [&](StringRef string) {
    auto [entry, isNew] = numbers.try_emplace(string.data(), strings.size());
    if (isNew)
      strings.push_back(string);
    return entry->second;
  };
  std::vector<int64_t> texts;
  std::vector<int64_t> functions;
  std::vector<Location> places;
  for (const Page::Line &line : page.lines) {
    texts.push_back(getNumber(line.text));
    functions.push_back(getNumber(line.function));
    places.push_back(line.loc);
  }
  putMembers("strings", strings, "lineTexts", texts, "lineFunctions", functions, "linePlaces",
             places);
}

void JsonWriter::write(unsigned chapter, const Diagnostics &diagnostics) {
  std::vector<Diagnostic> errors(diagnostics.getErrors().begin(), diagnostics.getErrors().end());
  llvm::stable_sort(errors, [](const Diagnostic &a, const Diagnostic &b) {
    return a.loc.getPointer() < b.loc.getPointer();
  });
  errors.resize(std::min(errors.size(), Diagnostics::MaxShown));
  json.object([&] {
    putMembers("file", StringRef(diagnostics.getSources().getPosition({}).file), "chapter", chapter,
               "source", text, "files", sources);
    putMembers("errors", errors, "notes", page.notes, "spans", page.spans);
    putMembers("clones", page.clones, "merges", page.merges, "twins", page.twins);
    putMembers("schedules", page.schedules, "forward", page.forward, "backward", page.backward);
    putMembers("stages", page.stages, "passes", page.passes, "unfinishedPass", page.unfinishedPass);
    writeLines();
  });
}

} // namespace

std::string renderHtml(const Page &page, unsigned chapter, const Diagnostics &diagnostics) {
  std::string data;
  llvm::raw_string_ostream os(data);
  JsonWriter(page, os).write(chapter, diagnostics);

  auto [beforeStyle, afterStyle] = StringRef(ExplorerHtml).split("/* style */");
  auto [beforeData, afterData] = afterStyle.split("/* data */");
  auto [beforeScript, afterScript] = afterData.split("/* script */");
  std::string html = (beforeStyle + ExplorerStyle + beforeData).str();
  // `</script` and `<!--` mean something even inside a script. Shapes such as `<2x3` are harmless.
  for (size_t i = 0; i < data.size(); ++i)
    html +=
        data[i] == '<' && !llvm::isDigit(data[i + 1]) ? "\\u003c" : std::string_view(&data[i], 1);
  return html + (beforeScript + ExplorerScript + afterScript).str();
}

} // namespace toy::explore
