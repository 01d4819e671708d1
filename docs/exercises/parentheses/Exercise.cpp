// Exercise: print expressions with no more parentheses than they need.
//
// The tree keeps no parentheses: its shape says what they said. -emit=returns prints the value of
// each `return` as source again, and for now it plays safe: `a + b * c` comes out as `a + (b * c)`.
// Rewrite needsParentheses, so that it asks for a pair only where the parser would otherwise build
// another tree, or refuse the text. The rules to mirror are in ch1/ParseExpressions.cpp.
#include "ch1/Chapter1.h"
#include "ch1/tools/Tools1.h"
#include "common/runtime/Error.h"

using namespace toy;

/// `operand` is a child of `parent`, which is a UnaryExpr or a BinaryExpr.
static bool needsParentheses(const ast::Expr &operand, [[maybe_unused]] const ast::Expr &parent) {
  return isa<ast::UnaryExpr, ast::BinaryExpr>(operand);
}

static std::string toSource(const ast::Expr &expr) {
  auto wrap = [&](const ast::Expr &operand) {
    return needsParentheses(operand, expr) ? "(" + toSource(operand) + ")" : toSource(operand);
  };
  if (const auto *number = dyn_cast<ast::NumberExpr>(&expr))
    return formatNumber(number->value);
  if (const auto *variable = dyn_cast<ast::VariableExpr>(&expr))
    return variable->name.str();
  if (const auto *unary = dyn_cast<ast::UnaryExpr>(&expr))
    return getSpelling(unary->op).str() + wrap(unary->getOperand());
  if (const auto *binary = dyn_cast<ast::BinaryExpr>(&expr))
    return wrap(binary->getLeft()) + " " + getSpelling(binary->op).str() + " " +
           wrap(binary->getRight());
  fail("this exercise prints only numbers, variables and operators");
}

namespace {

class Exercise : public Chapter1 {
public:
  Exercise() {
    addAction("returns", "The value of each return, as source", [this](raw_ostream &os) {
      std::optional<ast::File> file = parse();
      if (!file)
        return failure();
      for (const auto &function : file->functions)
        ast::walk(*function->body, [&](const ast::Stmt &stmt) {
          if (const auto *exit = dyn_cast<ast::ReturnStmt>(&stmt); exit && exit->value)
            os << toSource(*exit->value) << "\n";
        });
      return success();
    });
  }
};

} // namespace

int main(int argc, char **argv) { return runWithTools<Exercise, Tools1>(argc, argv); }
