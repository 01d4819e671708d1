// How a later chapter tells specialisation about an operation of its own.
#pragma once

#include "ch2/ir/Operation.h"

namespace toy {

struct ShapeModel {
  /// The operands from this one on must be static.
  unsigned (*getFirstStaticOperand)(Operation &);
  /// The type of the result, if there is one, once the operands' types are known. The callee of a
  /// CallLike operation has been specialised by then. Throws a ProgramError.
  Type (*inferType)(Operation &);
};

using ShapeModels = OpTable<ShapeModel>;

} // namespace toy
