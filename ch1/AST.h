// The abstract syntax tree: a program as the parser understood it. Names point into the source.
#pragma once

#include "ch1/Token.h"

#include "llvm/ADT/SetVector.h"

#include <memory>

namespace toy::ast {

/// Gives a node class its tag, and lets isa<>, cast<> and dyn_cast<> test for it.
template <typename Base, Base::Tag NodeTag> struct Node : Base {
  explicit Node(Location loc) : Base(NodeTag, loc) {}
  static bool classof(const Base *node) { return node->tag == NodeTag; }
};

//===--- Expressions ---===//

struct Expr;
using ExprPtr = std::unique_ptr<Expr>;

/// All subexpressions sit in `children`, in the order that they run, so that a walk need not know
/// every kind of node. Each kind has accessors that name them.
struct Expr {
  enum class Tag : uint8_t {
    Number,
    String,
    Variable,
    Unary,
    Binary,
    Field,
    Index,
    Slice,
    Ellipsis,
    Call,
    Keyword,
    TensorLiteral,
    StructLiteral,
  };

  Expr(Tag tag, Location loc) : tag(tag), loc(loc) {}
  virtual ~Expr() = default;

  const Tag tag;
  unsigned height = 1; // Of the tree from here down.
  Location loc;        // Where a caret should point: for `a + b`, at the operator.
  SmallVector<ExprPtr, 0> children;
};

struct NumberExpr : Node<Expr, Expr::Tag::Number> {
  using Node::Node;
  double value = 0;
};

struct StringExpr : Node<Expr, Expr::Tag::String> {
  using Node::Node;
  std::string value;
};

struct VariableExpr : Node<Expr, Expr::Tag::Variable> {
  using Node::Node;
  StringRef name;
};

struct UnaryExpr : Node<Expr, Expr::Tag::Unary> {
  using Node::Node;
  const Expr &getOperand() const { return *children[0]; }
  TokenKind op{};
};

struct BinaryExpr : Node<Expr, Expr::Tag::Binary> {
  using Node::Node;
  const Expr &getLeft() const { return *children[0]; }
  const Expr &getRight() const { return *children[1]; }
  TokenKind op{};
  Location rightLoc;
};

/// `base.name`
struct FieldExpr : Node<Expr, Expr::Tag::Field> {
  using Node::Node;
  const Expr &getBase() const { return *children[0]; }
  StringRef name;
};

/// `base[i, a:b]`
struct IndexExpr : Node<Expr, Expr::Tag::Index> {
  using Node::Node;
  const Expr &getBase() const { return *children[0]; }
  ArrayRef<ExprPtr> getSubscripts() const { return ArrayRef(children).drop_front(); }
};

/// `a:b:s`, only as a subscript. A missing part is null.
struct SliceExpr : Node<Expr, Expr::Tag::Slice> {
  using Node::Node;
  const Expr *getLower() const { return hasLower ? children.front().get() : nullptr; }
  const Expr *getUpper() const { return hasUpper ? children[hasLower ? 1 : 0].get() : nullptr; }
  const Expr *getStep() const { return hasStep ? children.back().get() : nullptr; }
  bool hasLower = false;
  bool hasUpper = false;
  bool hasStep = false;
};

/// `...`, only as a subscript.
struct EllipsisExpr : Node<Expr, Expr::Tag::Ellipsis> {
  using Node::Node;
};

/// `axis=1`, only among the last arguments of a call.
struct KeywordExpr : Node<Expr, Expr::Tag::Keyword> {
  using Node::Node;
  const Expr &getValue() const { return *children[0]; }
  StringRef name;
};

/// `callee(arguments)`; its gradient, `grad(callee)(arguments)`; or the launch of a kernel,
/// `callee[grid](arguments)`.
struct CallExpr : Node<Expr, Expr::Tag::Call> {
  using Node::Node;
  bool isLaunch() const { return gridRank > 0; }
  bool isGradient() const { return !transform.empty(); }
  ArrayRef<ExprPtr> getGrid() const { return ArrayRef(children).take_front(gridRank); }
  ArrayRef<ExprPtr> getArguments() const { return ArrayRef(children).drop_front(gridRank); }
  StringRef callee;
  size_t gridRank = 0;
  StringRef transform; // `grad`, `value_and_grad`, or nothing.
};

/// `[a, b]`
struct TensorLiteral : Node<Expr, Expr::Tag::TensorLiteral> {
  using Node::Node;
};

/// `{a, b}`
struct StructLiteral : Node<Expr, Expr::Tag::StructLiteral> {
  using Node::Node;
};

//===--- Statements ---===//

/// A file that has been imported. Its declarations point to it, and those of the program's own file
/// to nothing.
struct Origin {
  bool isLibrary = false;
  /// Itself, and the files that it imports, directly or not.
  llvm::SetVector<const Origin *> reached;
};

/// Introduces a variable, a constant, a parameter, a loop variable or a field.
struct VarDecl {
  Location loc;
  StringRef name;
  StringRef structName;          // `Point p`; empty for `var p`.
  SmallVector<int64_t, 4> shape; // `var a<2, 3>`; empty if none is stated.
  ExprPtr initializer;           // Only a variable or a constant has one.
  const Expr *whole = nullptr;   // In `var a, b = s;` this is `s`,
  size_t part = 0;               // and this the variable's place in the list.
  const Origin *origin = nullptr;
};

struct Stmt {
  enum class Tag : uint8_t {
    Declaration,
    Assign,
    Unpack,
    If,
    For,
    While,
    Jump,
    Return,
    Block,
    Expr
  };

  Stmt(Tag tag, Location loc) : tag(tag), loc(loc) {}
  virtual ~Stmt() = default;

  const Tag tag;
  Location loc;
};
using StmtPtr = std::unique_ptr<Stmt>;

struct BlockStmt : Node<Stmt, Stmt::Tag::Block> {
  using Node::Node;
  std::vector<StmtPtr> statements;
  Location endLoc;
};
using BlockPtr = std::unique_ptr<BlockStmt>;

struct DeclarationStmt : Node<Stmt, Stmt::Tag::Declaration> {
  using Node::Node;
  VarDecl variable;
};

/// `place = value;` or `place += value;`. The location is the operator's.
struct AssignStmt : Node<Stmt, Stmt::Tag::Assign> {
  using Node::Node;
  TokenKind op{};
  ExprPtr place;
  ExprPtr value;
};

/// `var a, b = value;` has variables, and `a, b = value;` has places. The location is the `=`.
struct UnpackStmt : Node<Stmt, Stmt::Tag::Unpack> {
  using Node::Node;
  std::vector<VarDecl> variables;
  std::vector<ExprPtr> places;
  ExprPtr value;
};

/// `else if` is an else block that holds one `if`.
struct IfStmt : Node<Stmt, Stmt::Tag::If> {
  using Node::Node;
  ExprPtr condition;
  BlockPtr thenBlock;
  BlockPtr elseBlock; // May be null.
};

struct ForStmt : Node<Stmt, Stmt::Tag::For> {
  using Node::Node;
  VarDecl variable;
  ExprPtr lower; // May be null.
  ExprPtr upper;
  ExprPtr step; // May be null.
  BlockPtr body;
};

struct WhileStmt : Node<Stmt, Stmt::Tag::While> {
  using Node::Node;
  ExprPtr condition;
  BlockPtr body;
};

/// `break;` or `continue;`
struct JumpStmt : Node<Stmt, Stmt::Tag::Jump> {
  using Node::Node;
  TokenKind word{};
};

struct ReturnStmt : Node<Stmt, Stmt::Tag::Return> {
  using Node::Node;
  ExprPtr value; // May be null.
};

struct ExprStmt : Node<Stmt, Stmt::Tag::Expr> {
  using Node::Node;
  ExprPtr expr;
};

//===--- The top level ---===//

enum class Target : uint8_t { Unstated, Host, Device, HostDevice, Kernel };

struct FunctionDecl {
  Location loc;
  Location nameLoc;
  Target target = Target::Unstated;
  StringRef name;
  bool isDestructor = false; // Then `name` is the struct's, and the one parameter is `self`.
  std::vector<VarDecl> parameters;
  BlockPtr body;
  const Origin *origin = nullptr;
};

struct StructDecl {
  Location loc;
  StringRef name;
  std::vector<VarDecl> fields;
  /// The grammar allows several, so that chapter 3 can say why there may be only one.
  std::vector<FunctionDecl> destructors;
  const Origin *origin = nullptr;
};

struct Import {
  Location loc;
  std::string path;
};

/// Declarations are shared, so that several files can be put together from the same ones.
struct File {
  std::vector<std::shared_ptr<const FunctionDecl>> functions;
  std::vector<std::shared_ptr<const StructDecl>> structs;
  std::vector<std::shared_ptr<const VarDecl>> constants;
  std::vector<Import> imports;
};

//===--- Questions about syntax alone ---===//

StringRef getSpelling(Target target);

/// The functions of a file, and then its destructors.
std::vector<const FunctionDecl *> getAllFunctions(const File &file);

/// The variables that a statement declares, and the places that it assigns.
ArrayRef<VarDecl> getDeclared(const Stmt &stmt);
ArrayRef<ExprPtr> getPlaces(const Stmt &stmt);

/// The variable at the root of a place such as `a.b[i]`, or null if `expr` is not a place.
const VariableExpr *getPlaceRoot(const Expr &expr);

/// The value that a call gives for `name=`, or null.
const Expr *findKeyword(const CallExpr &call, StringRef name);

/// Whether every path through a statement ends in `return`.
bool alwaysReturns(const Stmt &stmt);
/// The same, but `break` and `continue` count too.
bool alwaysLeaves(const Stmt &stmt);

/// Visits `expr` and everything in it, parents first.
void walk(const Expr &expr, function_ref<void(const Expr &)> visit);

/// Visits `stmt` and the statements nested in it, in source order.
void walk(const Stmt &stmt, function_ref<void(const Stmt &)> visit);

/// Visits every expression in a statement, at any depth.
void walkExpressions(const Stmt &root, function_ref<void(const Expr &)> visit);
/// The expressions that a statement holds directly.
SmallVector<const Expr *, 2> getExpressions(const Stmt &stmt);

/// A number, a negated one, or a regular nest of literals of them.
struct NumericLiteral {
  SmallVector<int64_t, 4> shape;
  std::vector<double> elements;
};
std::optional<NumericLiteral> getNumericLiteral(const Expr &expr);

} // namespace toy::ast

namespace toy {

// For -emit=ast.
void dumpAST(const ast::File &file, const SourceManager &sources, raw_ostream &os);
void dumpAST(const ast::Stmt &stmt, const SourceManager &sources, raw_ostream &os);

/// Prints no positions. Instead, `current` is the location of each line while that is printed.
void dumpAST(const ast::File &file, raw_ostream &os, Location &current);

} // namespace toy
