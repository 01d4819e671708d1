// Checks each struct declaration, and gives it a type: a literal one, or a named one if it is
// owned.
#include "ch2/frontend/Imports.h"
#include "ch3/StructOps.h"
#include "ch3/Structs.h"

namespace toy {

static void checkDestructors(const ast::StructDecl &decl, Diagnostics &diagnostics) {
  for (const ast::FunctionDecl &destructor : decl.destructors) {
    // A call can choose among overloads. A destructor belongs to the type, which both sides share.
    if (&destructor != &decl.destructors.front())
      diagnostics.error(destructor.nameLoc, "destructor cannot be redeclared")
          .note(decl.destructors.front().nameLoc, "previous declaration is here");
    else if (destructor.name != decl.name)
      diagnostics.error(destructor.nameLoc, "the destructor of '" + decl.name +
                                                "' must be named '~" + decl.name + "', not '~" +
                                                destructor.name + "'");
  }
}

static void checkFieldNames(const ast::StructDecl &decl, Diagnostics &diagnostics) {
  llvm::StringMap<Location> seen;
  for (const ast::VarDecl &field : decl.fields)
    if (auto [first, isNew] = seen.try_emplace(field.name, field.loc); !isNew)
      diagnostics
          .error(field.loc, "field '" + field.name + "' is already declared in '" + decl.name + "'")
          .note(first->second, "previous declaration is here");
}

void Structs::declareStructs(Frontend &frontend) {
  entries.clear();
  reportedNames.clear();
  for (const auto &decl : frontend.file.structs) {
    if (auto [first, isNew] = entries.try_emplace(decl->name, Entry{decl.get()}); !isNew) {
      frontend.diagnostics.error(decl->loc, "struct '" + decl->name + "' is already defined")
          .note(first->second.decl->loc, "previous declaration is here");
      first->second.state = Entry::State::Defined; // Uses could mean either, so check none.
    }
    checkFieldNames(*decl, frontend.diagnostics);
    checkDestructors(*decl, frontend.diagnostics);
  }
  for (const auto &decl : frontend.file.structs)
    define(frontend, entries.find(decl->name)->second);
}

Type Structs::defineFieldType(Frontend &frontend, const ast::VarDecl &field) {
  if (field.structName.empty())
    return frontend.getTensorKind().type;
  checkStructName(frontend, field);
  auto found = entries.find(field.structName);
  if (found == entries.end())
    return {};
  if (found->second.state == Entry::State::BeingDefined)
    frontend.diagnostics.error(field.loc, "struct '" + field.structName +
                                              "' contains itself, through field '" + field.name +
                                              "'");
  define(frontend, found->second);
  return found->second.type;
}

void Structs::define(Frontend &frontend, Entry &entry) {
  if (entry.state != Entry::State::Declared)
    return;
  const ast::StructDecl &decl = *entry.decl;
  StructBody body;
  entry.state = Entry::State::BeingDefined;
  for (const ast::VarDecl &field : decl.fields) {
    body.fieldNames.emplace_back(field.name);
    body.fieldTypes.push_back(defineFieldType(frontend, field));
  }
  entry.state = Entry::State::Defined;
  if (llvm::is_contained(body.fieldTypes, Type()))
    return;
  if (holdTooManyTensors(body.fieldTypes)) {
    frontend.diagnostics.error(decl.loc, "struct '" + decl.name +
                                             "' holds more than the limit of 10,000 tensors");
    return;
  }

  if (!decl.destructors.empty())
    body.destructor = "~" + decl.name.str();
  bool hasOwnedField = llvm::any_of(body.fieldTypes, [](Type type) { return isOwned({type}); });
  if (body.destructor.empty() && !hasOwnedField) {
    entry.type = StructType::get(frontend.context, body.fieldTypes);
    return;
  }
  auto named = NamedStructType::get(frontend.context, decl.name);
  if (succeeded(named.setBody(frontend.context, std::move(body))))
    entry.type = named;
  else
    frontend.diagnostics.error(decl.loc, "struct '" + decl.name + "' already has another body");
}

Kind Structs::getDeclaredKind(StringRef structName) {
  auto found = entries.find(structName);
  if (found == entries.end() || !found->second.type)
    return {};
  return {found->second.type, found->second.decl};
}

void Structs::checkStructName(Frontend &frontend, const ast::VarDecl &variable) {
  StringRef name = variable.structName;
  auto found = entries.find(name);
  if ((found != entries.end() && isVisible(found->second.decl->origin, variable.origin)) ||
      !reportedNames.insert(name).second)
    return;
  // `vra x = 1;` reads as a declaration with a struct's name.
  SmallVector<StringRef> names = {"var"};
  llvm::append_range(names, entries.keys());
  std::string hint = suggestName(name, names);
  if (llvm::is_contained({"let", "const", "auto", "int", "float", "double"}, name))
    hint = variable.initializer ? "; declare a tensor with 'var'" : "; a tensor needs no type";
  if (found != entries.end())
    hint = "; a file sees only what it defines or imports";
  frontend.diagnostics.error(variable.loc, "unknown struct '" + name + "'" + hint);
}

} // namespace toy
