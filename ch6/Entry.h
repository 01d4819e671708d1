// A compiled function, ready to be called: `main`, an input of the REPL, or a function for Python.
#pragma once

#include "ch2/ir/Types.h"
#include "ch6/Jit.h"
#include "ch6/codegen/NativeCompiler.h"
#include "ch6/runtime/Exports.h"
#include "common/Diagnostics.h"

namespace toy {

/// A tensor that goes into or comes out of compiled code. Nothing writes to its elements.
struct Tensor {
  double getElement(int64_t i) const {
    return shape.empty() ? scalar : getInfo(type).load(buffer.get(), i);
  }

  Shape shape;
  ElementType type = ElementType::F64;
  double scalar = 0;                  // If it has no axes.
  std::shared_ptr<const void> buffer; // Otherwise.
};

/// A struct counts as its tensors, one after another.
struct Signature {
  struct Type {
    Shape shape; // It may have a `?`.
    ElementType elements;
  };

  std::vector<Type> arguments;
  std::vector<Type> results;
};

class Entry {
public:
  /// `function` is the one, at the loop level, that the program's entry point calls. Its context
  /// must outlive the entry: the sites of inlined code point into it.
  Entry(Function function, NativeCompiler::Program program, Jit &jit);

  /// Gives nothing after an error, which it reports at its site. However the call ends, the
  /// arguments are as they were, and all that it allocated but its results is freed.
  std::optional<std::vector<Tensor>> call(ArrayRef<Tensor> arguments,
                                          Diagnostics &diagnostics) const;

  /// The same, on bare slots. Each buffer that comes back is the caller's to free.
  LogicalResult callWithSlots(const runtime::Slot *arguments, runtime::Slot *results,
                              Diagnostics &diagnostics) const;

  Signature signature;
  /// Runs the code. Chapter 7 puts one here that first readies the GPU.
  std::function<void(function_ref<void()>)> launcher = [](function_ref<void()> run) { run(); };

private:
  std::vector<Location> sites;
  Jit::Library library;
  runtime::EntryPoint *entryPoint;
};

} // namespace toy
