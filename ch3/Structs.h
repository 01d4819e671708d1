// Fills the front end's struct seam.
#pragma once

#include "ch2/frontend/Seams.h"
#include "ch3/StructTypes.h"

namespace toy {

/// A struct with a destructor, or with a field that is owned. Exactly these have named types.
inline bool isOwned(Kind kind) { return kind.type.isa<NamedStructType>(); }

class Structs final : public StructSeam {
public:
  // DeclareStructs.cpp
  void declareStructs(Frontend &frontend) override;
  Kind getDeclaredKind(StringRef structName) override;
  void checkStructName(Frontend &frontend, const ast::VarDecl &variable) override;

  // StructKinds.cpp
  Kind getFieldKind(Frontend &frontend, const ast::FieldExpr &field) override;
  Kind getBareKind(Frontend &frontend, ArrayRef<Kind> fields) override;
  Kind getPartKind(Frontend &frontend, Kind whole, size_t part) override;
  Kind mergeNames(Frontend &frontend, Kind first, Kind second) override;
  void checkUnpacking(Frontend &frontend, const ast::UnpackStmt &unpacking) override;
  void checkField(Frontend &frontend, const ast::FieldExpr &field) override;
  void checkInitializer(Frontend &frontend, const ast::Expr &value, Kind declared) override;
  std::string findMisplacedField(Frontend &frontend, Kind first, Kind second) override;

  // Ownership.cpp
  void checkOwnership(Frontend &frontend, const ast::Stmt &body) override;

  // StructIRGen.cpp
  Value emitLiteral(IRGen &gen, const ast::StructLiteral &literal, Kind kind) override;
  Value emitGetField(IRGen &gen, Value base, const ast::FieldExpr &field) override;
  Value emitSetField(IRGen &gen, Value base, const ast::FieldExpr &field, Value value) override;
  Values emitParts(IRGen &gen, Value whole) override;
  Value emitOnFields(IRGen &gen, const OpDefinition &definition, ArrayRef<Value> operands) override;
  void emitDestruction(IRGen &gen, Value value, Kind kind) override;

private:
  struct Entry {
    const ast::StructDecl *decl;
    enum class State : uint8_t { Declared, BeingDefined, Defined } state = State::Declared;
    Type type; // Null if the struct is in error.
  };

  void define(Frontend &frontend, Entry &entry);
  Type defineFieldType(Frontend &frontend, const ast::VarDecl &field);

  llvm::StringMap<Entry> entries;
  DenseSet<StringRef> reportedNames; // One unknown name is one mistake.
};

SmallVector<Kind> getFieldKinds(Frontend &frontend, Kind kind);

/// Which field `p.x` names, once it has been checked.
size_t getFieldIndex(Frontend &frontend, const ast::FieldExpr &field);

} // namespace toy
