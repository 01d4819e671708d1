// Reports a name that has no declaration, with a guess at what was meant.
#include "ch2/frontend/Frontend.h"
#include "common/Diagnostics.h"

namespace toy {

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
  else if (llvm::is_contained(names.functions, use.name))
    hint = "; there is a function of that name, and a call needs '(...)'";
  diagnostics.error(use.loc, "unknown variable '" + use.name + "'" + hint);
}

void Frontend::reportUnknownFunction(const ast::CallExpr &call, NamesInSight names) {
  llvm::append_range(names.functions, language.builtins.keys());
  std::string hint = call.isLaunch() ? "" : suggestName(call.callee, names.functions);
  if (call.callee == "thread" && !language.targets)
    hint = "; " + describeLaterFeature("it", 7);
  else if (llvm::is_contained(names.variables, call.callee))
    hint = "; there is a variable of that name, and an index needs '[...]'";
  else if (call.callee == "len")
    hint = "; the length of an axis is dim(x, axis)";
  else if (call.callee == "dot")
    hint = "; a product is a @ b";
  else if (llvm::any_of(file.structs, [&](auto &decl) { return decl->name == call.callee; }))
    hint = "; a struct is made with '{...}', or by a function that returns one";
  diagnostics.error(call.loc, Twine(call.isLaunch() ? "unknown kernel '" : "unknown function '") +
                                  call.callee + "'" + hint);
}

} // namespace toy
