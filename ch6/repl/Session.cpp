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

static void forgetNames(StoredValue &value) {
  value.structName = "";
  for (StoredValue &field : value.fields) {
    field.name = "";
    forgetNames(field);
  }
}

LogicalResult Session::define(const ast::File &file, TargetSeam *targets,
                              Diagnostics &diagnostics) {
  for (const auto &decl : file.structs) {
    for (Variable &variable : variables) {
      if (!usesStruct(*variable, decl->name))
        continue;
      if (!variable->structName.empty())
        return diagnostics
            .error(decl->loc, "struct '" + decl->name + "' cannot be redefined while variable '" +
                                  variable->name + "' uses it")
            .note(variable->decl->loc,
                  "it is declared here; replace it with 'var', or use ':reset'");
      // A bare `{...}` needs no names, so it only loses those of its parts.
      auto bare = std::make_shared<StoredValue>(*variable);
      forgetNames(*bare);
      variable = bare;
    }
    llvm::erase_if(definitions[decl->name.str()].structs,
                   [&](const auto &old) { return old->origin == decl->origin; });
  }
  for (const auto &function : file.functions)
    llvm::erase_if(definitions[function->name.str()].functions, [&](const auto &old) {
      return old->origin == function->origin && !(targets && targets->canOverload(*old, *function));
    });
  for (const auto &constant : file.constants)
    llvm::erase_if(definitions[constant->name.str()].constants,
                   [&](const auto &old) { return old->origin == constant->origin; });
  auto renew = [&](StringRef name) -> Definitions & {
    Definitions &named = definitions[name.str()];
    named.age = ++definitionCount;
    return named;
  };
  for (const auto &decl : file.structs)
    renew(decl->name).structs.push_back(decl);
  for (const auto &function : file.functions)
    renew(function->name).functions.push_back(function);
  for (const auto &constant : file.constants)
    renew(constant->name).constants.push_back(constant);
  return success();
}

DefinitionTable Session::getNamesakes(const ast::File &file) {
  DefinitionTable namesakes;
  for (const auto &decl : file.structs)
    namesakes[decl->name.str()] = definitions[decl->name.str()];
  for (const auto &function : file.functions)
    namesakes[function->name.str()] = definitions[function->name.str()];
  for (const auto &constant : file.constants)
    namesakes[constant->name.str()] = definitions[constant->name.str()];
  return namesakes;
}

} // namespace toy
