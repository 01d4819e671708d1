// Checks that each expression is of a kind that its place allows, and that calls and returns fit.
#include "ch2/dialect/Ops.h"
#include "ch2/frontend/Seams.h"
#include "common/runtime/Error.h"
#include "common/runtime/Print.h"

#include "llvm/ADT/StringSet.h"
#include "llvm/ADT/StringSwitch.h"

namespace toy {
namespace {

using namespace ast;

class Checker {
public:
  explicit Checker(Frontend &frontend)
      : frontend(frontend), diagnostics(frontend.diagnostics), structs(frontend.language.structs) {}

  void check(const FunctionDecl &function);
  void check(const Stmt &stmt);

private:
  void checkDeclaration(const VarDecl &variable);
  void checkAssignment(const AssignStmt &assignment);
  void checkUnpacking(const UnpackStmt &unpacking);
  void checkReturn(const ReturnStmt &exit);
  void checkResult(const FunctionDecl &function);

  /// Each of these checks all that is inside the expression too.
  void checkAny(const Expr &expr);
  Kind checkValue(const Expr &expr);
  void checkIs(const Expr &expr, Kind wanted) {
    frontend.requireKind(expr, checkValue(expr), wanted);
  }
  void checkTensor(const Expr &expr) { checkIs(expr, frontend.getTensorKind()); }
  void checkOperands(const Expr &expr, ArrayRef<ExprPtr> operands);
  void checkCall(const CallExpr &call);
  void checkBuiltinCall(const CallExpr &call, const OpDefinition &builtin);
  size_t checkKeywords(const CallExpr &call, const OpDefinition &builtin);
  void checkFormat(const CallExpr &call);
  bool checkArgumentCount(const CallExpr &call, size_t count, Arity arity);

  Frontend &frontend;
  Diagnostics &diagnostics;
  StructSeam *structs;

  // The first `return` of the function whose kind is known, and whether another has disagreed.
  const ReturnStmt *firstReturn = nullptr;
  Kind firstReturnKind;
  bool hasBadReturn = false;
  SmallVector<Kind> returnedStructs;
};

void Checker::check(const FunctionDecl &function) {
  firstReturn = nullptr;
  hasBadReturn = false;
  returnedStructs.clear();
  for (const VarDecl &parameter : function.parameters)
    if (!parameter.structName.empty())
      structs->checkStructName(frontend, parameter);
  walk(*function.body, [&](const Stmt &stmt) { check(stmt); });
  checkResult(function);
  if (function.name == "main" && !function.isDestructor && !function.parameters.empty())
    diagnostics.error(function.parameters.front().loc, "'main' takes no parameters");
}

void Checker::checkResult(const FunctionDecl &function) {
  if (!firstReturn || hasBadReturn || firstReturnKind.isNothing())
    return;
  if (function.isDestructor)
    diagnostics.error(firstReturn->loc, "a destructor cannot return a value");
  else if (function.name == "main")
    diagnostics.error(firstReturn->loc, "'main' cannot return a value");
  else if (!alwaysReturns(*function.body))
    diagnostics
        .error(function.body->endLoc, "'" + function.name + "' must return " +
                                          describe(firstReturnKind) +
                                          " on every path, but one reaches its end")
        .note(firstReturn->loc, "it returns " + describe(firstReturnKind) + " here");
}

void Checker::check(const Stmt &stmt) {
  if (const auto *declaration = dyn_cast<DeclarationStmt>(&stmt))
    checkDeclaration(declaration->variable);
  else if (const auto *assignment = dyn_cast<AssignStmt>(&stmt))
    checkAssignment(*assignment);
  else if (const auto *unpacking = dyn_cast<UnpackStmt>(&stmt))
    checkUnpacking(*unpacking);
  else if (const auto *exit = dyn_cast<ReturnStmt>(&stmt))
    checkReturn(*exit);
  else if (const auto *plain = dyn_cast<ExprStmt>(&stmt))
    checkAny(*plain->expr);
  else
    for (const Expr *conditionOrBound : getExpressions(stmt))
      checkTensor(*conditionOrBound);
}

void Checker::checkDeclaration(const VarDecl &variable) {
  if (!variable.shape.empty())
    return checkTensor(*variable.initializer);
  checkValue(*variable.initializer);
  if (!variable.structName.empty()) {
    structs->checkStructName(frontend, variable);
    structs->checkInitializer(frontend, *variable.initializer, frontend.getKind(variable));
  }
}

void Checker::checkAssignment(const AssignStmt &assignment) {
  Kind place = checkValue(*assignment.place);
  Kind value = checkValue(*assignment.value);
  // In `s += x`, a tensor meets every field.
  if (assignment.op == TokenKind::Equal || !value.isTensor())
    frontend.requireKind(*assignment.value, value, place);
}

void Checker::checkUnpacking(const UnpackStmt &unpacking) {
  for (const ExprPtr &place : unpacking.places)
    checkValue(*place);
  if (checkValue(*unpacking.value).isKnown())
    structs->checkUnpacking(frontend, unpacking);
}

void Checker::checkReturn(const ReturnStmt &exit) {
  Kind kind = exit.value ? checkValue(*exit.value) : frontend.getNothingKind();
  if (!kind.isKnown() || hasBadReturn)
    return;
  if (!firstReturn) {
    firstReturn = &exit;
    firstReturnKind = kind;
  } else if (kind.type != firstReturnKind.type) {
    hasBadReturn = true;
    diagnostics
        .error(exit.loc,
               "a function must return one kind on all paths, but this returns " + describe(kind))
        .note(firstReturn->loc,
              "this returns " + describe(firstReturnKind) +
                  (kind.isStruct() && firstReturnKind.isStruct() ? ", which does not mix with it"
                                                                 : ""));
    return;
  }
  if (!kind.isStruct() || llvm::is_contained(returnedStructs, kind))
    return;
  hasBadReturn = llvm::any_of(returnedStructs, [&](Kind earlier) {
    return failed(frontend.requireSameFieldOrder(exit.loc, kind, earlier));
  });
  returnedStructs.push_back(kind);
}

void Checker::checkAny(const Expr &expr) {
  if (const auto *call = dyn_cast<CallExpr>(&expr)) {
    checkCall(*call);
  } else if (isa<StringExpr>(expr)) {
    diagnostics.error(expr.loc, "a string can only be text for 'print', a format for 'printf', or "
                                "the path of 'load', 'save' or 'read'");
  } else if (isa<KeywordExpr>(expr)) {
    diagnostics.error(expr.loc, "only a builtin's arguments have names, so give just the value");
  } else if (const auto *field = dyn_cast<FieldExpr>(&expr)) {
    if (checkValue(field->getBase()).isKnown())
      structs->checkField(frontend, *field);
  } else {
    if (llvm::count_if(expr.children,
                       [](const ExprPtr &child) { return isa<EllipsisExpr>(*child); }) > 1)
      diagnostics.error(expr.loc, "an index can have only one '...'");
    checkOperands(expr, expr.children);
  }
}

/// The structs among them must all mix with one another.
void Checker::checkOperands(const Expr &expr, ArrayRef<ExprPtr> operands) {
  size_t fieldwise = getFieldwiseOperands(expr, frontend.bindings).size();
  bool takesAnything =
      isa<StructLiteral>(expr) ||
      (getOperation(expr, frontend.bindings) == &ops::Sum && expr.children.size() == 1);
  SmallVector<Kind, 2> earlier;
  for (auto [i, operand] : llvm::enumerate(operands)) {
    Kind kind = checkValue(*operand);
    if (takesAnything || !kind.isStruct())
      continue;
    if (i >= fieldwise)
      frontend.requireKind(*operand, kind, frontend.getTensorKind());
    for (Kind other : earlier)
      frontend.requireKind(*operand, kind, other);
    if (i < fieldwise)
      earlier.push_back(kind);
  }
}

Kind Checker::checkValue(const Expr &expr) {
  checkAny(expr);
  Kind kind = frontend.getKind(expr);
  if (!kind.isNothing())
    return kind;
  diagnostics.error(expr.loc, "'" + cast<CallExpr>(expr).callee +
                                  "' returns nothing, so its result cannot be used as a value");
  return {};
}

bool Checker::checkArgumentCount(const CallExpr &call, size_t count, Arity arity) {
  if (arity.allows(count))
    return true;
  std::string wanted = countOf(arity.min, "argument");
  if (arity.max == arity.min + 1)
    wanted = std::to_string(arity.min) + " or " + countOf(arity.max, "argument");
  else if (arity.max == arity.min + 2)
    wanted = std::to_string(arity.min) + " to " + countOf(arity.max, "argument");
  else if (arity.max > arity.min)
    wanted = "at least " + wanted;
  diagnostics.error(call.loc, "'" + call.callee + "' takes " + wanted + ", but this call passes " +
                                  Twine(count));
  return false;
}

void Checker::checkCall(const CallExpr &call) {
  if (const OpDefinition *builtin = frontend.bindings.builtins.lookup(&call))
    return checkBuiltinCall(call, *builtin);
  for (const ExprPtr &size : call.getGrid())
    checkTensor(*size);
  const FunctionDecl *callee = frontend.bindings.callees.lookup(&call);
  bool fits = callee && checkArgumentCount(call, call.getArguments().size(),
                                           unsigned(callee->parameters.size()));
  for (auto [i, argument] : llvm::enumerate(call.getArguments()))
    if (callee || !isa<StringExpr>(*argument))
      checkIs(*argument, fits ? frontend.getKind(callee->parameters[i]) : Kind());
  if (fits && call.isGradient())
    frontend.language.gradients->check(frontend, call);
}

/// Gives how many there are.
size_t Checker::checkKeywords(const CallExpr &call, const OpDefinition &builtin) {
  llvm::StringSet<> given;
  for (const ExprPtr &argument : call.getArguments()) {
    const auto *keyword = dyn_cast<KeywordExpr>(argument.get());
    if (!keyword && !given.empty())
      diagnostics.error(argument->loc,
                        "an argument with no name cannot follow one that has a name");
    if (!keyword)
      continue;
    unsigned trait = llvm::StringSwitch<unsigned>(keyword->name)
                         .Case("axis", TakesAxis)
                         .Case("keepdims", TakesKeepDims)
                         .Default(0);
    if (!given.insert(keyword->name).second)
      diagnostics.error(keyword->loc, "'" + keyword->name + "' is given twice");
    else if ((builtin.traits & trait) == 0)
      diagnostics.error(keyword->loc,
                        "'" + call.callee + "' has no argument named '" + keyword->name + "'");
    checkTensor(keyword->getValue());
  }
  return given.size();
}

void Checker::checkFormat(const CallExpr &call) {
  const auto *format =
      call.children.empty() ? nullptr : dyn_cast<StringExpr>(call.children[0].get());
  if (!format)
    return (void)diagnostics.error(call.loc,
                                   "the first argument of 'printf' must be a format, as a string");
  try {
    size_t wanted = runtime::splitFormat(format->value).size() / 2;
    if (wanted != call.children.size() - 1)
      diagnostics.error(call.loc, "the format takes " + countOf(wanted, "value") +
                                      ", but this call passes " + Twine(call.children.size() - 1));
  } catch (const ProgramError &error) {
    diagnostics.error(format->loc, error.what());
  }
}

void Checker::checkBuiltinCall(const CallExpr &call, const OpDefinition &builtin) {
  size_t errors = diagnostics.getErrorCount();
  ArrayRef<ExprPtr> arguments = call.getArguments().drop_back(checkKeywords(call, builtin));
  if (&builtin == &ops::Printf && diagnostics.getErrorCount() == errors)
    checkFormat(call);
  Arity arity = builtin.operands;
  if (builtin.traits & TakesPath)
    arity = {arity.min + 1, llvm::SaturatingAdd(arity.max, 1U)};
  // `axis=` is the last operand, so it cannot stand in for a tensor.
  if (findKeyword(call, "axis") && &builtin != &ops::Concat)
    arity = arity.max - 1;
  if (diagnostics.getErrorCount() > errors || !checkArgumentCount(call, arguments.size(), arity))
    return;
  if (&builtin == &ops::Printf)
    arguments.consume_front();
  if (builtin.traits & TakesPath) {
    const auto *path = dyn_cast<StringExpr>(arguments.consume_front().get());
    if (!path || StringRef(path->value).contains('\0')) {
      diagnostics.error(call.children.front()->loc,
                        "the first argument of '" + call.callee + "' must be a path, as a string");
      return;
    }
  }
  if (&builtin != &ops::Print)
    return checkOperands(call, arguments);
  for (const ExprPtr &argument : arguments)
    if (!isa<StringExpr>(*argument))
      checkTensor(*argument);
}

} // namespace

void Frontend::requireKind(const Expr &expr, Kind kind, Kind wanted) {
  if (!kind.isKnown() || !wanted.isKnown())
    return;
  if (kind.type == wanted.type)
    return (void)requireSameFieldOrder(expr.loc, kind, wanted);
  bool areStructs = kind.isStruct() && wanted.isStruct();
  diagnostics.error(
      expr.loc,
      "expected " + describe(wanted) + ", but this is " + describe(kind) +
          (areStructs ? "; structs mix only if they have one layout and neither is owned" : ""));
}

LogicalResult Frontend::requireSameFieldOrder(Location loc, Kind first, Kind second) {
  std::string problem =
      first.isStruct() ? language.structs->findMisplacedField(*this, first, second) : "";
  return problem.empty() ? success() : diagnostics.error(loc, problem);
}

void checkKinds(Frontend &frontend, const Stmt *statement) {
  Checker checker(frontend);
  if (statement)
    return walk(*statement, [&](const Stmt &stmt) { checker.check(stmt); });
  for (const FunctionDecl *function : getAllFunctions(frontend.file))
    checker.check(*function);
}

} // namespace toy
