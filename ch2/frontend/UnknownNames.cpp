// Reports a name that has no declaration, with a guess at what was meant.
#include "ch2/frontend/Frontend.h"
#include "ch2/frontend/Imports.h"
#include "common/Diagnostics.h"

#include "llvm/ADT/StringSwitch.h"

namespace toy {

constexpr StringLiteral LibraryHint =
    "; it is in the standard library, so write import \"std.toy\"; above";
constexpr StringLiteral UnseenHint = "; a file sees only what it defines or imports";

/// These are no slips of the pen, so a builtin that is spelled much like one would be a wrong
/// guess.
static const char *findNumPyAdvice(StringRef name) {
  return llvm::StringSwitch<const char *>(name)
      .Case("len", "; the length of an axis is dim(x, axis)")
      .Case("dot", "; a product is a @ b")
      .Cases({"grad", "value_and_grad"}, "; give it the arguments too, as in grad(f)(x)")
      .Case("arange", "; write range(a, b, step)")
      .Case("power", "; write pow(a, b)")
      .Case("concatenate", "; write concat(a, b)")
      .Case("ones_like", "; write zeros_like(x) + 1")
      .Case("tan", "; write sin(x) / cos(x)")
      .Case("log10", "; write log(x) / log(10)")
      .Cases({"asin",   "acos",    "atan",   "atanh",  "sinh",   "cosh",    "sinc",
              "cot",    "exp2",    "expm1",  "log1p",  "logb",   "cbrt",    "rsqrt",
              "prod",   "cumprod", "cummax", "nansum", "nanmax", "nanmin",  "nanmean",
              "median", "fmax",    "fmin",   "mod",    "mad",    "sub",     "all",
              "any",    "diag",    "div",    "angle",  "randn",  "shape",   "f16",
              "i32",    "i64",     "u32",    "u64",    "bf16",   "sprintf", "fprintf"},
             "")
      .Default(nullptr);
}

void Frontend::reportUnknownVariable(const ast::VariableExpr &use, bool isAssigned,
                                     NamesInSight names) {
  names.variables.insert(names.variables.begin(), "return");
  std::string hint = suggestName(use.name, names.variables);
  if (isAssigned)
    hint += hint.empty() ? "; declare it with 'var'" : " If it is new, declare it with 'var'";
  else if (use.name == "None")
    hint = "; it adds an axis only as a whole subscript, as in x[:, None]";
  else if (llvm::is_contained({"true", "false", "True", "False"}, use.name))
    hint = "; a truth value is 1 or 0";
  else if (getLibraryText().contains(("\nvar " + use.name + " ").str()))
    hint = LibraryHint;
  else if (llvm::any_of(file.constants, [&](auto &constant) { return constant->name == use.name; }))
    hint = UnseenHint;
  else if (llvm::is_contained(names.functions, use.name) || language.builtins.contains(use.name))
    hint = "; there is a function of that name, and a call needs '(...)': a function is no value, "
           "so call it by name where it is needed";
  diagnostics.error(use.loc, "unknown variable '" + use.name + "'" + hint);
}

void Frontend::reportUnknownFunction(const ast::CallExpr &call, NamesInSight names) {
  llvm::append_range(names.functions, language.builtins.keys());
  std::string hint = call.isLaunch() ? "" : suggestName(call.callee, names.functions);
  if (call.callee == "thread" && !language.targets)
    hint = "; " + describeLaterFeature("it", 7);
  else if (call.callee == "stop_gradient" && !language.gradients)
    hint = "; " + describeLaterFeature("it", 4);
  else if (llvm::is_contained(names.variables, call.callee))
    hint = "; there is a variable of that name, and an index needs '[...]': a variable cannot hold "
           "a function";
  else if (getLibraryText().contains(("\ndef " + call.callee + "(").str()))
    hint = LibraryHint;
  else if (llvm::any_of(file.functions,
                        [&](auto &function) { return function->name == call.callee; }))
    hint = UnseenHint;
  else if (const char *advice = findNumPyAdvice(call.callee))
    hint = advice;
  else if (llvm::any_of(file.structs, [&](auto &decl) { return decl->name == call.callee; }))
    hint = "; a struct is made with '{...}', or by a function that returns one";
  diagnostics.error(call.loc, Twine(call.isLaunch() ? "unknown kernel '" : "unknown function '") +
                                  call.callee + "'" + hint);
}

} // namespace toy
