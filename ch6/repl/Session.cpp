// Finds and replaces the variables and the definitions of a session.
#include "ch6/repl/Session.h"

#include "ch2/frontend/Seams.h"

namespace toy {

static auto hasName(StringRef name) {
  return [name](const auto &entry) { return entry->name == name; };
}

Variable Session::findVariable(StringRef name) const {
  auto found = llvm::find_if(variables, hasName(name));
  return found == variables.end() ? nullptr : *found;
}

Variable Session::declare(Variable variable) {
  Variable replaced = findVariable(variable->name);
  llvm::erase(variables, replaced);
  variables.push_back(std::move(variable));
  return replaced;
}

void Session::assign(Variable variable) {
  auto old = llvm::find_if(variables, hasName(variable->name));
  *old = std::move(variable);
}

static bool usesStruct(const StoredValue &value, StringRef name) {
  return value.structName == name ||
         llvm::any_of(value.fields, [&](const auto &field) { return usesStruct(field, name); });
}

LogicalResult Session::define(const ast::File &file, TargetSeam *targets,
                              Diagnostics &diagnostics) {
  for (const auto &decl : file.structs) {
    for (const Variable &variable : variables)
      if (usesStruct(*variable, decl->name))
        return diagnostics
            .error(decl->loc, "struct '" + decl->name + "' cannot be redefined while variable '" +
                                  variable->name + "' uses it")
            .note(variable->decl->loc,
                  "it is declared here; replace it with 'var', or use ':reset'");
    llvm::erase_if(definitions.structs, hasName(decl->name));
  }
  for (const auto &function : file.functions)
    llvm::erase_if(definitions.functions, [&](const auto &old) {
      return old->name == function->name && !(targets && targets->canOverload(*old, *function));
    });
  llvm::append_range(definitions.structs, file.structs);
  llvm::append_range(definitions.functions, file.functions);
  return success();
}

} // namespace toy
