// The front end turns a syntax tree into IR, in three walks:
//   resolveNames  binds every name to its declaration;
//   checkKinds    makes sure that tensors, structs and nothing each stand where they may;
//   IRGen         emits operations, and has nothing left to check.
#pragma once

#include "ch1/AST.h"
#include "ch2/dialect/Ops.h"
#include "ch2/ir/Function.h"
#include "common/Diagnostics.h"

#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/StringMap.h"

namespace toy {

class GradientSeam;
class StructSeam;
class TargetSeam;

/// What later chapters add to the language. A null seam means that the feature is refused.
struct Language {
  llvm::StringMap<const OpDefinition *> builtins;
  StructSeam *structs = nullptr;
  GradientSeam *gradients = nullptr;
  TargetSeam *targets = nullptr;
};

/// What the names in a file refer to.
struct Bindings {
  using Variables = llvm::SmallSetVector<const ast::VarDecl *, 4>;

  DenseMap<const ast::VariableExpr *, const ast::VarDecl *> variables;
  /// The value of each constant that is not in error.
  DenseMap<const ast::VarDecl *, double> constants;
  /// A call is in one of these two, unless it is in error.
  DenseMap<const ast::CallExpr *, const ast::FunctionDecl *> callees;
  DenseMap<const ast::CallExpr *, const OpDefinition *> builtins;
  /// Each `None` that is a whole subscript, and names no variable.
  DenseSet<const ast::Expr *> newAxes;
  /// For an `if` or a loop: the variables from outside it that it assigns.
  DenseMap<const ast::Stmt *, Variables> assigned;
};

/// All that is known of a value before shapes are: a tensor, nothing, or a struct of some layout.
struct Kind {
  /// An error leaves the kind unknown, and an unknown kind causes no further errors.
  bool isKnown() const { return bool(type); }
  bool isTensor() const { return type.isa<TensorType>(); }
  bool isNothing() const { return type.isa<NoneType>(); }
  bool isStruct() const { return isKnown() && !isTensor() && !isNothing(); }
  bool operator==(const Kind &) const = default;

  Type type;
  const ast::StructDecl *decl = nullptr; // Where a struct's field names come from, if it has any.
  const Kind *fields = nullptr;          // A bare `{...}` has none, but its fields may.
};

/// "a tensor", "nothing", "struct 'Point'".
std::string describe(Kind kind);

/// What could have been meant where a name is unknown.
struct NamesInSight {
  std::vector<StringRef> variables;
  std::vector<StringRef> functions;
};

/// One file on its way through the front end.
class Frontend {
public:
  Frontend(const ast::File &file, const Language &language, Context &context,
           Diagnostics &diagnostics)
      : file(file), language(language), context(context), diagnostics(diagnostics) {}
  virtual ~Frontend() = default;

  /// Resolves and checks the file. IR can be generated only if this succeeds.
  LogicalResult check();

  /// Reports an error unless `expr`, which is of `kind`, can stand where `wanted` is.
  void requireKind(const ast::Expr &expr, Kind kind, Kind wanted);

  /// The same for two kinds of one type, which may still disagree on the places of their fields.
  LogicalResult requireSameFieldOrder(Location loc, Kind first, Kind second);

  // UnknownNames.cpp
  virtual void reportUnknownVariable(const ast::VariableExpr &use, bool isAssigned,
                                     NamesInSight names);
  virtual void reportUnknownFunction(const ast::CallExpr &call, NamesInSight names);

  // Kinds.cpp. These report nothing.
  Kind getKind(const ast::Expr &expr);
  Kind getKind(const ast::VarDecl &variable);
  Kind getResultKind(const ast::FunctionDecl &function);
  Kind getTensorKind() const { return {TensorType::getUnranked(context)}; }
  Kind getNothingKind() const { return {NoneType::get(context)}; }

  /// Keeps a list of kinds for as long as it lives itself.
  const Kind *keep(ArrayRef<Kind> kinds) { return kinds.copy(arena).data(); }

  const ast::File &file;
  const Language &language;
  Context &context;
  Diagnostics &diagnostics;
  Bindings bindings;

protected:
  // The kinds that have been worked out.
  DenseMap<const void *, Kind> kinds; // Of variables, and of expressions that have operands.
  DenseMap<const ast::FunctionDecl *, Kind> resultKinds;

private:
  Kind getCallKind(const ast::CallExpr &call);
  Kind getKindOfArithmetic(const ast::Expr &expr);
  Kind findKind(const ast::VarDecl &variable);
  Kind remember(const void *node, function_ref<Kind()> find);
  std::optional<Kind> findResultKind(const ast::FunctionDecl &function);

  DenseSet<const ast::FunctionDecl *> searched;
  std::vector<const void *> provisional;
  Arena arena;
};

// The steps of Frontend::check. Each can also take a statement that stands in no function.

/// Fails if a later chapter's feature is used.
LogicalResult refuseLaterFeatures(Frontend &frontend, const ast::Stmt *statement = nullptr);
/// The statement can see these variables.
void resolveNames(Frontend &frontend, const ast::Stmt *statement = nullptr,
                  ArrayRef<const ast::VarDecl *> variables = {});
void checkKinds(Frontend &frontend, const ast::Stmt *statement = nullptr);

void evaluateConstants(Frontend &frontend);

/// The operation that an operator or a call of a builtin stands for. Null for anything else, and
/// for `&&` and `||`.
const OpDefinition *getOperation(const ast::Expr &expr, const Bindings &bindings);

/// Those of an expression's operands that may be structs, to be taken field by field.
ArrayRef<ast::ExprPtr> getFieldwiseOperands(const ast::Expr &expr, const Bindings &bindings);

/// For a function that has been checked.
void warnOfLostWork(Frontend &frontend, const ast::FunctionDecl &function);

} // namespace toy
