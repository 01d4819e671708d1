// The operation behind each builtin.
#include "ch2/frontend/Builtins.h"

#include "ch2/dialect/Ops.h"

namespace toy {

Builtins getCoreBuiltins() {
  Builtins builtins = {
      {"reshape", {&ops::ReshapeTo}},
      {"load", {&ops::Load, /*takesPath=*/true}},
      {"save", {&ops::Save, /*takesPath=*/true}},
  };
  // The rest have their operation's name.
  for (const OpDefinition *op :
       {&ops::Abs,  &ops::Sqrt,  &ops::Exp,  &ops::Log,     &ops::Sin,     &ops::Cos,
        &ops::Tanh, &ops::Floor, &ops::Pow,  &ops::Maximum, &ops::Minimum, &ops::Where,
        &ops::Sum,  &ops::Mean,  &ops::Max,  &ops::Min,     &ops::MatMul,  &ops::Transpose,
        &ops::Dim,  &ops::Zeros, &ops::Ones, &ops::Range,   &ops::Random,  &ops::Print})
    builtins.try_emplace(op->name.split('.').second, Builtin{op});
  return builtins;
}

} // namespace toy
