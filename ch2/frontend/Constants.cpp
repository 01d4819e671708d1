// Works out the constants of a file. Each use of one then becomes its number.
#include "ch2/frontend/Frontend.h"

namespace toy {

namespace {

class ConstantEvaluator {
public:
  explicit ConstantEvaluator(Frontend &frontend)
      : frontend(frontend), bindings(frontend.bindings) {}

  /// Nothing after an error.
  std::optional<double> evaluate(const ast::VarDecl &constant) {
    if (auto known = bindings.constants.find(&constant); known != bindings.constants.end())
      return known->second;
    if (!started.insert(&constant).second)
      return std::nullopt;
    std::optional<double> value = evaluate(*constant.initializer);
    if (value)
      bindings.constants[&constant] = *value;
    return value;
  }

private:
  std::optional<double> evaluate(const ast::Expr &expr);

  Frontend &frontend;
  Bindings &bindings;
  DenseSet<const ast::VarDecl *> started;
};

std::optional<double> ConstantEvaluator::evaluate(const ast::Expr &expr) {
  if (const auto *number = dyn_cast<ast::NumberExpr>(&expr))
    return number->value;
  if (const auto *use = dyn_cast<ast::VariableExpr>(&expr)) {
    const ast::VarDecl *constant = bindings.variables.lookup(use);
    std::optional<double> value = constant ? evaluate(*constant) : std::nullopt;
    // One file cannot bring this about, but two that use each other's constants can.
    if (!value && succeeded(frontend.diagnostics.getResult()))
      frontend.diagnostics.error(expr.loc, "constant '" + use->name + "' is made from itself");
    return value;
  }

  const OpDefinition *op = getOperation(expr, bindings);
  if (!op || (op->traits & KeepsStatic) == 0 || !op->operands.allows(expr.children.size())) {
    frontend.diagnostics.error(expr.loc,
                               "a 'var' outside a function is a constant, so it must be a static "
                               "scalar, made from numbers and earlier constants");
    return std::nullopt;
  }
  SmallVector<double, 3> operands;
  for (const ast::ExprPtr &child : expr.children) {
    std::optional<double> operand = evaluate(*child);
    if (!operand)
      return std::nullopt;
    operands.push_back(*operand);
  }
  return op->element.compute(operands.data());
}

} // namespace

void evaluateConstants(Frontend &frontend) {
  ConstantEvaluator evaluator(frontend);
  for (const auto &constant : frontend.file.constants)
    evaluator.evaluate(*constant);
}

} // namespace toy
