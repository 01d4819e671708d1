// How toy.slice and toy.update hold what stood between the brackets. Their `subscripts` attribute
// has one letter for each axis, which says how many of the operands belong to it.
#pragma once

#include "ch2/ir/Operation.h"

namespace toy {

enum class SubscriptKind : char {
  Index = 'i',   // x[i]
  Window = 'w',  // x[e : e + n]; the operands are e and n.
  All = 'a',     // x[:]
  From = 'f',    // x[a:]
  Until = 'u',   // x[:b]
  Between = 'b', // x[a:b]
};

SubscriptKind getSliceKind(bool hasLower, bool hasUpper);

struct Subscript {
  /// Whether `lower` is known only at run time, and comes from a check.
  bool isDynamic() const { return kind == SubscriptKind::Index || kind == SubscriptKind::Window; }

  SubscriptKind kind;
  std::optional<unsigned> lower; // These are operand numbers.
  std::optional<unsigned> upper;
};

SmallVector<Subscript> getSubscripts(Operation &op);

void verifySubscripts(Operation &op);

} // namespace toy
