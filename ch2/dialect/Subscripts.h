// How toy.slice and toy.update hold what stood between the brackets.
#pragma once

#include "ch2/dialect/TypeQuery.h"

namespace toy {

struct Subscript {
  enum Kind : uint8_t {
    Index,    // x[i]
    Window,   // x[e : e + n]; the operands are e and n.
    Slice,    // x[a:b:s], where any may be missing.
    NewAxis,  // x[None]
    Ellipsis, // x[...]
  };
  bool operator==(const Subscript &) const = default;
  friend llvm::hash_code hash_value(const Subscript &subscript) {
    return llvm::hash_combine(subscript.kind, subscript.lower, subscript.upper, subscript.step);
  }

  Kind kind = Slice;
  // These count from the operation's first bound. The lower one of an index or a window is known
  // only at run time, and comes from a check.
  std::optional<unsigned> lower;
  std::optional<unsigned> upper;
  std::optional<unsigned> step;
};

struct SubscriptsAttrStorage final : SimpleAttrStorage<ArrayRef<Subscript>> {
  static constexpr StringLiteral Name = "SubscriptsAttr";
  SubscriptsAttrStorage(Arena &arena, Key key) : SimpleAttrStorage(copyInto(arena, key)) {}
  void print(raw_ostream &os) const override;
};
using SubscriptsAttr = SimpleHandle<Attribute, SubscriptsAttrStorage>;

namespace attr {
constexpr AttrName<SubscriptsAttr> Subscripts = "subscripts";
} // namespace attr

/// The axis that each subscript takes. After a `...` they count from the end.
SmallVector<int64_t> getAxes(ArrayRef<Subscript::Kind> kinds);

/// Gathers the two, for an operation that is being built.
struct SubscriptList {
  /// A missing bound is null.
  void add(Subscript::Kind kind, Value lower = {}, Value upper = {}, Value step = {});

  SmallVector<Subscript, 2> subscripts;
  Values bounds;
};

/// The part of one axis that a subscript picks.
struct AxisRange {
  int64_t start = 0;
  int64_t size = 1;
  int64_t step = 1;
  bool isNew = false;                   // It takes no axis of the tensor.
  bool isDropped = false;               // An index drops its axis, and a slice keeps it.
  std::optional<unsigned> startOperand; // Set for an index and for a window.
  /// Set if a slice's start and size are worked out, and its bounds checked, only at run time.
  bool isLate = false;
  Subscript subscript;
};

/// With the bounds as the numbers of operands.
SmallVector<Subscript> getSubscripts(Operation &op);

/// Of a toy.check_index or a toy.check_window.
unsigned getCheckedAxis(const TypeQuery &query);

// Compiled code checks these rules itself where a size is `?`, and takes the words from here.
std::string explainLongWindow(const TypeQuery &query);
std::string explainBadSlice(const TypeQuery &query, const Subscript &slice, int64_t size);
std::string explainBadAssignment(const TypeQuery &query);

/// One range for every axis of the tensor of a toy.slice or a toy.update, and one for each new
/// axis.
SmallVector<AxisRange> getRanges(const TypeQuery &query);

} // namespace toy
