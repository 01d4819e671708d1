// What --explore gathers. Each chapter adds its stages, in its tools folder. Every line of a stage
// has a location, and that is all that the page needs to link one level to another.
#pragma once

#include "common/Diagnostics.h"
#include "common/tools/Diff.h"

#include "llvm/ADT/StringMap.h"
#include "llvm/Support/Allocator.h"
#include "llvm/Support/StringSaver.h"

namespace toy::explore {

struct Rewrite {
  std::string rule;
  Location loc;
  Diff diff;
};

/// One form of the program.
struct Stage {
  std::string name;
  std::string summary;
  StringRef syntax; // For colouring: "tree", "mlir", "llvm" or "asm".
  Listing lines;
  /// The overview sets the main stages side by side.
  bool isMain = true;
};

/// What a pass did to the stage or the pass before it.
struct PassRun {
  std::string name;
  std::string summary;
  Diff diff;
  std::vector<Rewrite> rewrites;
  size_t stagesBefore = 0; // Filled in by the page.
};

struct Page {
  struct Line {
    StringRef text;
    Location loc;
    StringRef function; // The one that it is part of, if any.
  };
  /// The text of an expression, a statement or a declaration. It stands for every location in it
  /// that is not in a smaller one.
  struct Span {
    Location begin;
    Location end;
  };
  struct Clone {
    std::string name;
    Location original;
    size_t pass; // The one that made it.
  };
  /// From some pass on, the work of `from` is done by the code of `to`.
  struct Merge {
    Location from;
    Location to;
    size_t pass;
  };
  /// The lines of `function` that are located at `kept` stand for `dropped` too.
  struct Twin {
    std::string function;
    Location dropped;
    Location kept;
  };
  /// The loops of one nest, outermost first.
  struct Schedule {
    std::string axes;
    std::vector<std::string> loops;
    std::vector<Location> places; // Of all that is computed in it.
    Location root;                // Of the nest in whose outer loops it runs, if any.
  };

  explicit Page(const SourceManager &sources) : sources(sources) {}

  LineId addLine(StringRef text, Location loc, StringRef function = "");
  void addPass(PassRun pass);
  /// The reverse of SourceManager::getPosition. Nowhere, if there is no such place. `path` may have
  /// more folders before the file's name, and an assembler's escapes in it.
  Location getLocation(StringRef path, size_t line, size_t column);

  const SourceManager &sources;
  std::vector<Line> lines;
  std::vector<Stage> stages;
  std::vector<PassRun> passes;
  std::string unfinishedPass; // The one that is running, or that an error stopped.
  std::vector<Span> spans;
  std::vector<Clone> clones;
  std::vector<Merge> merges;
  std::vector<Twin> twins;
  std::vector<Schedule> schedules;
  /// The operations of all gradients, as the `grad` pass left them.
  Listing forward;
  Listing backward;
  /// Things that the reader may expect and will not find, and how to get them.
  std::vector<std::string> notes;

private:
  llvm::BumpPtrAllocator arena;
  llvm::UniqueStringSaver strings{arena};
  DenseMap<std::tuple<const char *, const char *, const char *>, LineId> lineIds;
  llvm::StringMap<std::vector<StringRef>> linesByPath;
};

/// A stream that turns what is printed into lines of the page.
class ListingStream : public raw_ostream {
public:
  explicit ListingStream(Page &page) : raw_ostream(/*unbuffered=*/true), page(page) {}

  /// A line gets the values that these have when it ends.
  Location loc;
  StringRef function;

  Listing lines;

private:
  void write_impl(const char *data, size_t size) override;
  uint64_t current_pos() const override { return written; }

  Page &page;
  std::string line;
  uint64_t written = 0;
};

/// The whole HTML file, with the errors that `diagnostics` holds.
std::string renderHtml(const Page &page, unsigned chapter, const Diagnostics &diagnostics);

} // namespace toy::explore
