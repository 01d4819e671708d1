// The functions that one `grad` is made of. The function that it names gets one clone, with both
// passes in it. A function that is called from there gets two, joined by the tape.
#pragma once

#include "ch4/grad/Activity.h"

#include <map>

namespace toy {

/// What one call needs of its callee's derivative. Each such pattern has clones of its own.
struct CallPattern {
  struct Argument {
    auto operator<=>(const Argument &) const = default;

    unsigned first;          // Where the same active value is passed first. Only that has the rest.
    bool isAtHand = false;   // The backward function is given it, and need not save it.
    bool isActive = false;   // The backward function returns its adjoint,
    bool hasAdjoint = false; // and is given what that has gathered so far, to add to in place.
  };
  auto operator<=>(const CallPattern &) const = default;

  std::vector<Argument> arguments;
  std::vector<bool> resultsWithAdjoints;
};

class Differentiation {
public:
  Differentiation(Module &module, const Derivatives &derivatives, Location site,
                  Diagnostics &diagnostics, Observer *observer)
      : derivatives(derivatives), site(site), observer(observer), dependences(derivatives),
        module(module), diagnostics(diagnostics) {}

  /// A clone of `flat` that returns its result, and then the adjoints of its first parameters.
  Function buildGradient(Function flat, size_t parameterCount);

  /// `forward` does what `flat` does. `backward` takes the arguments that are at hand, the adjoints
  /// of the results and those of the arguments. Both take and return the tape too.
  struct Halves {
    Function forward, backward;
  };
  Halves split(Function flat, const CallPattern &pattern);
  auto getPatterns(Function flat) { return llvm::make_first_range(known[flat]); }

  void refuse(Operation &op, StringRef reason);

  const Derivatives &derivatives;
  const Location site; // Of the `grad`.
  Observer *const observer;
  Dependences dependences;

private:
  Function add(Function function, Function flat, StringRef suffix);
  void buildHalves(Halves halves, const CallPattern &pattern);

  Module &module;
  Diagnostics &diagnostics;
  DenseMap<Function, std::map<CallPattern, Halves>> known;
  bool hasRefused = false;
};

} // namespace toy
