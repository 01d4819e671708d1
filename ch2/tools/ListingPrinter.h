// Prints IR for --explore, which wants to know the location of each line.
#pragma once

#include "ch2/text/Printer.h"
#include "common/tools/Page.h"

#include "llvm/Support/SaveAndRestore.h"

namespace toy {

class ListingPrinter : public Printer {
public:
  explicit ListingPrinter(explore::ListingStream &listing) : Printer(listing), listing(listing) {}

  void printFunction(Function function) override {
    llvm::SaveAndRestore loc(listing.loc, function.getLoc());
    llvm::SaveAndRestore name(listing.function, function.getName());
    Printer::printFunction(function);
  }

protected:
  void printOperation(Operation &op) override {
    llvm::SaveAndRestore loc(listing.loc, op.getLoc());
    Printer::printOperation(op);
  }

  explore::ListingStream &listing;
};

inline explore::Listing printListing(Module &module, explore::Page &page) {
  explore::ListingStream listing(page);
  ListingPrinter(listing).printModule(module);
  return std::move(listing.lines);
}

} // namespace toy
