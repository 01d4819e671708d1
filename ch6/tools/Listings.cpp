// Reads locations from LLVM's instructions, and from the `.loc` directives of its assembly.
#include "ch6/tools/Listings.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/IR/AssemblyAnnotationWriter.h"
#include "llvm/IR/DebugInfo.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/FormattedStream.h"
#include "llvm/Transforms/Utils/Cloning.h"

namespace toy {
namespace {

/// The reverse of getSymbolName.
StringRef getFunctionName(StringRef symbol) {
  symbol.consume_front("toy.");
  return symbol;
}

/// LLVM calls it around each instruction that it prints.
class Locator : public llvm::AssemblyAnnotationWriter {
public:
  Locator(const llvm::Module &module, explore::ListingStream &listing, explore::Page &page)
      : listing(listing) {
    for (const llvm::Function &function : module)
      for (const llvm::Instruction &instruction : llvm::instructions(function)) {
        const llvm::DebugLoc &loc = instruction.getDebugLoc();
        locations[&instruction] =
            loc ? page.getLocation(loc->getFilename(), loc.getLine(), loc.getCol()) : Location();
      }
  }

  void emitInstructionAnnot(const llvm::Instruction *instruction,
                            llvm::formatted_raw_ostream &os) override {
    os.flush();
    listing.loc = locations.lookup(instruction);
    listing.function = getFunctionName(instruction->getFunction()->getName());
  }

  void emitBasicBlockEndAnnot(const llvm::BasicBlock *, llvm::formatted_raw_ostream &os) override {
    os.flush();
    listing.loc = {};
    listing.function = "";
  }

private:
  explore::ListingStream &listing;
  DenseMap<const llvm::Instruction *, Location> locations;
};

} // namespace

explore::Listing listLLVM(const llvm::Module &module, explore::Page &page) {
  std::unique_ptr<llvm::Module> copy = llvm::CloneModule(module);
  explore::ListingStream listing(page);
  Locator locator(*copy, listing, page);
  llvm::StripDebugInfo(*copy);
  // The only flag is the version of the debug information.
  if (llvm::NamedMDNode *flags = copy->getModuleFlagsMetadata())
    copy->eraseNamedMetadata(flags);
  copy->print(listing, &locator);
  return std::move(listing.lines);
}

void markUnknownLocations() {
  if (llvm::cl::Option *option = llvm::cl::getRegisteredOptions().lookup("use-unknown-locations"))
    option->addOccurrence(0, option->ArgStr, "Enable");
}

/// `.loc FILE LINE COLUMN ...`
static Location readLocation(StringRef operands, const DenseMap<size_t, StringRef> &files,
                             explore::Page &page) {
  size_t numbers[3] = {};
  for (size_t &number : numbers)
    if (operands = operands.ltrim(); operands.consumeInteger(10, number))
      return {};
  return page.getLocation(files.lookup(numbers[0]), numbers[1], numbers[2]);
}

/// Whether a line is there only for the sake of the debug information.
static bool isDebugging(StringRef line) {
  constexpr StringLiteral Starts[] = {".file", ".Ltmp", ".Lfunc_begin", "$L__tmp", "$L__func_"};
  return llvm::any_of(Starts, [&](StringRef start) { return line.starts_with(start); });
}

/// `.file NUMBER ... "PATH"`. In PTX these come last.
static DenseMap<size_t, StringRef> readFiles(StringRef text) {
  DenseMap<size_t, StringRef> files;
  for (StringRef line : llvm::split(text, '\n'))
    if (size_t number = 0; line.consume_front("\t.file\t") && !line.consumeInteger(10, number))
      files[number] = line.rsplit('"').first;
  return files;
}

explore::Listing listAssembly(StringRef text, explore::Page &page) {
  DenseMap<size_t, StringRef> files = readFiles(text);
  explore::Listing lines;
  Location loc;
  StringRef function;
  bool isInDebugSection = false;
  constexpr size_t MaxElements = 64; // Of one constant, which has a line for each.
  size_t elements = 0;
  for (StringRef line : llvm::split(text.rtrim(), '\n')) {
    StringRef rest = line.trim();
    if (rest.starts_with(".section") || rest == ".text")
      isInDebugSection = rest.contains("\t.debug_");
    if (rest.consume_front(".loc\t")) {
      loc = readLocation(rest, files, page);
      continue;
    }
    if (rest.consume_front(".type\t") || rest.consume_front(".visible .entry ")) {
      function = getFunctionName(rest.take_until([](char c) { return c == ',' || c == '('; }));
      loc = {};
    }
    bool isInstruction = line.starts_with("\t") && !line.starts_with("\t.");
    if (isInDebugSection || isDebugging(line.ltrim()))
      continue;
    elements = line.starts_with("\t.quad") ? elements + 1 : 0;
    if (elements <= MaxElements)
      lines.push_back(page.addLine(elements == MaxElements ? "\t…" : line,
                                   isInstruction ? loc : Location(), function));
  }
  return lines;
}

} // namespace toy
