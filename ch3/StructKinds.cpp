// The kinds of `{a, b}` and `p.x`, and the checks on them.
#include "ch3/StructOps.h"
#include "ch3/Structs.h"

namespace toy {

Kind Structs::getBareKind(Frontend &frontend, ArrayRef<Kind> fields) {
  SmallVector<Type> fieldTypes;
  for (Kind field : fields) {
    if (!field.isKnown() || field.isNothing())
      return {};
    fieldTypes.push_back(field.type);
  }
  return {.type = StructType::get(frontend.context, fieldTypes), .fields = frontend.keep(fields)};
}

static Kind getKindOfField(Frontend &frontend, Kind whole, size_t i) {
  return whole.decl ? frontend.getKind(whole.decl->fields[i]) : whole.fields[i];
}

SmallVector<Kind> getFieldKinds(Frontend &frontend, Kind kind) {
  return llvm::map_to_vector(llvm::seq(getFieldTypes(kind.type).size()),
                             [&](size_t i) { return getKindOfField(frontend, kind, i); });
}

Kind Structs::getPartKind(Frontend &frontend, Kind whole, size_t part) {
  return whole.isStruct() && part < getFieldTypes(whole.type).size()
             ? getKindOfField(frontend, whole, part)
             : Kind();
}

Kind Structs::mergeNames(Frontend &frontend, Kind first, Kind second) {
  if (!first.fields || first == second || first.type != second.type ||
      holdTooManyTensors(getFieldTypes(first.type)))
    return first;
  if (second.decl)
    return second;
  SmallVector<Kind> fields = getFieldKinds(frontend, first);
  for (auto [field, other] : llvm::zip(fields, getFieldKinds(frontend, second)))
    field = mergeNames(frontend, field, other);
  return getBareKind(frontend, fields);
}

void Structs::checkUnpacking(Frontend &frontend, const ast::UnpackStmt &unpacking) {
  Kind whole = frontend.getKind(*unpacking.value);
  size_t count = unpacking.variables.size() + unpacking.places.size();
  if (!whole.isStruct())
    frontend.diagnostics.error(
        unpacking.value->loc,
        "only a struct can be taken apart, but this is a tensor; write its parts as {x[0], x[1]}");
  else if (size_t fields = getFieldTypes(whole.type).size(); fields != count)
    frontend.diagnostics.error(unpacking.loc, "this takes " + countOf(count, "part") + " from " +
                                                  describe(whole) + " that has " +
                                                  countOf(fields, "field"));
  else
    for (auto [place, part] : llvm::zip(unpacking.places, getFieldKinds(frontend, whole)))
      frontend.requireKind(*place, frontend.getKind(*place), part);
}

static std::optional<size_t> findField(const ast::StructDecl *decl, StringRef name) {
  for (size_t i = 0; decl && i < decl->fields.size(); ++i)
    if (decl->fields[i].name == name)
      return i;
  return std::nullopt;
}

size_t getFieldIndex(Frontend &frontend, const ast::FieldExpr &field) {
  std::optional<size_t> index = findField(frontend.getKind(field.getBase()).decl, field.name);
  assert(index && "checkField has passed");
  return *index;
}

Kind Structs::getFieldKind(Frontend &frontend, const ast::FieldExpr &field) {
  const ast::StructDecl *decl = frontend.getKind(field.getBase()).decl;
  std::optional<size_t> index = findField(decl, field.name);
  return index ? frontend.getKind(decl->fields[*index]) : Kind();
}

void Structs::checkField(Frontend &frontend, const ast::FieldExpr &field) {
  Kind base = frontend.getKind(field.getBase());
  if (findField(base.decl, field.name))
    return;
  std::string message = describe(base) + " has no field '" + field.name.str() + "'";
  if (base.decl)
    message += suggestName(field.name, llvm::to_vector(llvm::map_range(
                                           base.decl->fields, [](auto &f) { return f.name; })));
  else if (base.isTensor() && (field.name == "shape" || field.name == "T"))
    message += field.name == "T" ? "; write transpose(x)" : "; write dim(x, axis)";
  else if (base.isStruct())
    message = "a bare '{...}' has no field names, so it has no '" + field.name.str() +
              "'; declare the variable with the name of a struct";
  frontend.diagnostics.error(field.loc, message);
}

/// Values go by position, so a name that stands at two places would have its value swapped.
std::string Structs::findMisplacedField(Frontend &frontend, Kind first, Kind second) {
  if (!first.isStruct() || !second.isStruct() || first == second ||
      holdTooManyTensors(getFieldTypes(first.type)))
    return "";
  for (size_t i = 0; first.decl && i < first.decl->fields.size(); ++i) {
    StringRef name = first.decl->fields[i].name;
    if (size_t other = findField(second.decl, name).value_or(i); other != i)
      return describe(first) + " and " + describe(second) + " do not mix: '" + name.str() +
             "' is field " + std::to_string(i + 1) + " of one and field " +
             std::to_string(other + 1) + " of the other; list the values in '{...}'";
  }
  for (auto [a, b] : llvm::zip(getFieldKinds(frontend, first), getFieldKinds(frontend, second)))
    if (std::string problem = findMisplacedField(frontend, a, b); !problem.empty())
      return problem;
  return "";
}

/// In a declaration, `{...}` takes the declared type, field by field. That is the only way to make
/// an owned struct.
void Structs::checkInitializer(Frontend &frontend, const ast::Expr &value, Kind declared) {
  if (!declared.isKnown())
    return;
  if (!isa<ast::StructLiteral>(value) || !declared.decl) {
    if (Kind kind = frontend.getKind(value); !kind.isNothing())
      frontend.requireKind(value, kind, declared);
    return;
  }
  const std::vector<ast::VarDecl> &fields = declared.decl->fields;
  if (fields.size() != value.children.size()) {
    frontend.diagnostics.error(value.loc, describe(declared) + " has " +
                                              countOf(fields.size(), "field") +
                                              ", but this lists " + Twine(value.children.size()));
    return;
  }
  for (auto [field, child] : llvm::zip(fields, value.children))
    checkInitializer(frontend, *child, frontend.getKind(field));
}

} // namespace toy
