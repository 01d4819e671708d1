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
    definitions[decl->name.str()].structs.clear();
  }
  for (const auto &function : file.functions)
    llvm::erase_if(definitions[function->name.str()].functions, [&](const auto &old) {
      return !(targets && targets->canOverload(*old, *function));
    });
  auto renew = [&](StringRef name) -> Definitions & {
    Definitions &named = definitions[name.str()];
    named.age = ++definitionCount;
    return named;
  };
  for (const auto &decl : file.structs)
    renew(decl->name).structs.push_back(decl);
  for (const auto &function : file.functions)
    renew(function->name).functions.push_back(function);
  return success();
}

DefinitionTable Session::getNamesakes(const ast::File &file) {
  DefinitionTable namesakes;
  for (const auto &decl : file.structs)
    namesakes[decl->name.str()] = definitions[decl->name.str()];
  for (const auto &function : file.functions)
    namesakes[function->name.str()] = definitions[function->name.str()];
  return namesakes;
}

} // namespace toy
