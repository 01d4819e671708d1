// Prints the syntax tree, one node to a line, in the form that MLIR's Toy tutorial uses.
#include "ch1/AST.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Format.h"
#include "llvm/Support/SaveAndRestore.h"

#include <functional>
#include <map>

namespace toy {
namespace {

using namespace ast;

class Dumper {
public:
  Dumper(const SourceManager *sources, raw_ostream &os, Location &current)
      : sources(sources), os(os), current(current) {}

  void dump(const File &file);
  void dump(const Stmt &stmt);

private:
  void dump(const Import &import);
  void dump(const StructDecl &decl);
  void dump(const FunctionDecl &function);
  void dump(const VarDecl &variable);
  void dump(const Expr &expr);
  void dumpUnpacking(const UnpackStmt &unpacking);
  void dumpCall(const CallExpr &call);
  void dumpSlice(const SliceExpr &slice);
  void dumpTensorLiteral(const Expr &literal);
  void printNumbers(ArrayRef<int64_t> shape, ArrayRef<double> elements);

  raw_ostream &startLine() { return os.indent(2 * depth); }
  [[nodiscard]] llvm::SaveAndRestore<unsigned> indent() { return {depth, depth + 1}; }
  [[nodiscard]] llvm::SaveAndRestore<Location> enter(Location loc) { return {current, loc}; }

  std::string at(Location loc) const {
    if (!sources)
      return "";
    SourcePosition place = sources->getPosition(loc);
    return (" @" + Twine(place.file) + ":" + Twine(place.line) + ":" + Twine(place.column)).str();
  }

  void dumpLine(const Twine &title, Location loc) { startLine() << title << at(loc) << "\n"; }

  template <typename NodeType> void dumpChild(const NodeType *child) {
    auto deeper = indent();
    if (child)
      dump(*child);
  }

  void dumpNode(const Twine &title, Location loc, ArrayRef<ExprPtr> children) {
    dumpLine(title, loc);
    for (const ExprPtr &child : children)
      dumpChild(child.get());
  }

  const SourceManager *sources; // Null if no positions are wanted.
  raw_ostream &os;
  Location &current;
  unsigned depth = 1;
};

void Dumper::dump(const File &file) {
  startLine() << "Module:\n";
  // The file keeps a list of each kind; merge them back into source order.
  std::map<const char *, std::function<void()>> inOrder;
  auto add = [&](const auto *decl) {
    inOrder[decl->loc.getPointer()] = [this, decl] { dumpChild(decl); };
  };
  for (const Import &import : file.imports)
    add(&import);
  for (const auto &constant : file.constants)
    add(constant.get());
  for (const auto &decl : file.structs)
    add(decl.get());
  for (const auto &function : file.functions)
    add(function.get());
  for (const auto &dumpOne : llvm::make_second_range(inOrder))
    dumpOne();
}

void Dumper::dump(const Import &import) {
  auto inside = enter(import.loc);
  (startLine() << "Import: \"").write_escaped(import.path, true) << "\"" << at(import.loc) << "\n";
}

void Dumper::dump(const StructDecl &decl) {
  auto inside = enter(decl.loc);
  dumpLine("Struct: " + decl.name, decl.loc);
  auto deeper = indent();
  startLine() << "Variables: [\n";
  for (const VarDecl &field : decl.fields)
    dumpChild(&field);
  startLine() << "]\n";
  for (const FunctionDecl &destructor : decl.destructors)
    dump(destructor);
}

void Dumper::dump(const FunctionDecl &function) {
  auto inside = enter(function.loc);
  startLine() << "Function " << getSpelling(function.target) << "\n";
  auto deeper = indent();
  dumpLine(Twine("Proto '") + (function.isDestructor ? "~" : "") + function.name + "'",
           function.loc);
  startLine() << "Params: [";
  llvm::interleaveComma(function.parameters, os, [&](const VarDecl &p) { os << p.name; });
  os << "]\n";
  dump(*function.body);
}

void Dumper::dump(const VarDecl &variable) {
  auto inside = enter(variable.loc);
  std::string type = variable.structName.empty() ? formatShape(variable.shape)
                                                 : "<" + variable.structName.str() + ">";
  dumpLine("VarDecl " + variable.name + type, variable.loc);
  dumpChild(variable.initializer.get());
}

void Dumper::dump(const Stmt &stmt) {
  auto inside = enter(stmt.loc);
  if (const auto *block = dyn_cast<BlockStmt>(&stmt)) {
    startLine() << "Block {\n";
    for (const StmtPtr &child : block->statements)
      dumpChild(child.get());
    startLine() << "} // Block\n";
  } else if (const auto *declaration = dyn_cast<DeclarationStmt>(&stmt)) {
    dump(declaration->variable);
  } else if (const auto *assignment = dyn_cast<AssignStmt>(&stmt)) {
    dumpLine("Assign: " + getSpelling(assignment->op), stmt.loc);
    dumpChild(assignment->place.get());
    dumpChild(assignment->value.get());
  } else if (const auto *unpacking = dyn_cast<UnpackStmt>(&stmt)) {
    dumpUnpacking(*unpacking);
  } else if (const auto *branch = dyn_cast<IfStmt>(&stmt)) {
    dumpNode("If", stmt.loc, branch->condition);
    dumpChild(branch->thenBlock.get());
    dumpChild(branch->elseBlock.get());
  } else if (const auto *forLoop = dyn_cast<ForStmt>(&stmt)) {
    dumpLine("For " + forLoop->variable.name, stmt.loc);
    dumpChild(forLoop->lower.get());
    dumpChild(forLoop->upper.get());
    dumpChild(forLoop->step.get());
    dumpChild(forLoop->body.get());
  } else if (const auto *whileLoop = dyn_cast<WhileStmt>(&stmt)) {
    dumpNode("While", stmt.loc, whileLoop->condition);
    dumpChild(whileLoop->body.get());
  } else if (const auto *jump = dyn_cast<JumpStmt>(&stmt)) {
    dumpLine(jump->word == TokenKind::Break ? "Break" : "Continue", stmt.loc);
  } else if (const auto *exit = dyn_cast<ReturnStmt>(&stmt)) {
    startLine() << "Return\n";
    dumpChild(exit->value.get());
    if (!exit->value)
      startLine() << "  (void)\n";
  } else {
    dump(*cast<ExprStmt>(stmt).expr);
  }
}

void Dumper::dumpUnpacking(const UnpackStmt &unpacking) {
  dumpNode("Unpack", unpacking.loc, unpacking.places);
  for (const VarDecl &variable : unpacking.variables)
    dumpChild(&variable);
  dumpChild(unpacking.value.get());
}

void Dumper::dump(const Expr &expr) {
  auto inside = enter(expr.loc);
  switch (expr.tag) {
  case Expr::Tag::Number:
    startLine() << llvm::format("%e", cast<NumberExpr>(expr).value) << at(expr.loc) << "\n";
    return;
  case Expr::Tag::String:
    (startLine() << "String: \"").write_escaped(cast<StringExpr>(expr).value, true);
    os << "\"" << at(expr.loc) << "\n";
    return;
  case Expr::Tag::Variable:
    return dumpLine("var: " + cast<VariableExpr>(expr).name, expr.loc);
  case Expr::Tag::Unary:
    return dumpNode("UnaryOp: " + getSpelling(cast<UnaryExpr>(expr).op), expr.loc, expr.children);
  case Expr::Tag::Binary:
    return dumpNode("BinOp: " + getSpelling(cast<BinaryExpr>(expr).op),
                    cast<BinaryExpr>(expr).rightLoc, expr.children);
  case Expr::Tag::Field:
    dumpNode("BinOp: .", expr.loc, expr.children);
    return dumpLine("  var: " + cast<FieldExpr>(expr).name, expr.loc);
  case Expr::Tag::Index:
    return dumpNode("Index", expr.loc, expr.children);
  case Expr::Tag::Slice:
    return dumpSlice(cast<SliceExpr>(expr));
  case Expr::Tag::Ellipsis:
    return dumpLine("Ellipsis", expr.loc);
  case Expr::Tag::Keyword:
    return dumpNode("Keyword " + cast<KeywordExpr>(expr).name, expr.loc, expr.children);
  case Expr::Tag::Call:
    return dumpCall(cast<CallExpr>(expr));
  case Expr::Tag::TensorLiteral:
    return dumpTensorLiteral(expr);
  case Expr::Tag::StructLiteral:
    startLine() << "Struct Literal: ";
    for (const ExprPtr &field : expr.children)
      dumpChild(field.get());
    return dumpLine("", expr.loc);
  }
}

void Dumper::dumpSlice(const SliceExpr &slice) {
  dumpLine("Slice", slice.loc);
  for (const Expr *bound : {slice.getLower(), slice.getUpper()}) {
    dumpChild(bound);
    if (!bound)
      startLine() << "  (open)\n";
  }
  dumpChild(slice.getStep());
}

void Dumper::dumpCall(const CallExpr &call) {
  std::string title = ("Call '" + call.callee + "' [").str();
  if (call.isLaunch())
    title = ("Launch '" + call.callee + "' on " + Twine(call.gridRank) + "-D grid [").str();
  else if (call.isGradient())
    title = ("Call " + call.transform + " of '" + call.callee + "' [").str();
  else if (call.callee == "print")
    title = "Print [";
  dumpNode(title, call.loc, call.children);
  startLine() << "]\n";
}

void Dumper::dumpTensorLiteral(const Expr &literal) {
  std::optional<NumericLiteral> numbers = getNumericLiteral(literal);
  if (!numbers)
    return dumpNode("Stack", literal.loc, literal.children);
  startLine() << "Literal: ";
  printNumbers(numbers->shape, numbers->elements);
  os << at(literal.loc) << "\n";
}

void Dumper::printNumbers(ArrayRef<int64_t> shape, ArrayRef<double> elements) {
  if (shape.empty()) {
    os << llvm::format("%e", elements.front());
    return;
  }
  os << formatShape(shape) << "[ ";
  size_t rowSize = elements.size() / shape.front();
  llvm::ListSeparator comma;
  for (size_t start = 0; start < elements.size(); start += rowSize) {
    os << comma;
    printNumbers(shape.drop_front(), elements.slice(start, rowSize));
  }
  os << "]";
}

} // namespace

void dumpAST(const File &file, const SourceManager &sources, raw_ostream &os) {
  Location unused;
  Dumper(&sources, os, unused).dump(file);
}

void dumpAST(const Stmt &stmt, const SourceManager &sources, raw_ostream &os) {
  Location unused;
  Dumper(&sources, os, unused).dump(stmt);
}

void dumpAST(const File &file, raw_ostream &os, Location &current) {
  Dumper(nullptr, os, current).dump(file);
}

} // namespace toy
