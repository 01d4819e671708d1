// Emits reads and writes of places such as `net.weights[i, 2:4]`. Nothing is changed in place:
// a write builds a new value at each step, from the innermost out to the variable.
#include "ch2/dialect/Ops.h"
#include "ch2/frontend/IRGen.h"
#include "ch2/frontend/Seams.h"

namespace toy {

/// Whether the two are written alike, and have no calls, so that they are sure to be equal.
static bool areSameAndCallFree(const ast::Expr &a, const ast::Expr &b) {
  auto differ = [&]<typename Node>(auto Node::*member) {
    return isa<Node>(a) && cast<Node>(a).*member != cast<Node>(b).*member;
  };
  if (a.tag != b.tag || isa<ast::CallExpr>(a) || differ(&ast::NumberExpr::value) ||
      differ(&ast::VariableExpr::name) || differ(&ast::FieldExpr::name) ||
      differ(&ast::UnaryExpr::op) || differ(&ast::BinaryExpr::op) ||
      differ(&ast::SliceExpr::hasLower) || differ(&ast::SliceExpr::hasStep))
    return false;
  return llvm::equal(a.children, b.children, [](const ast::ExprPtr &x, const ast::ExprPtr &y) {
    return areSameAndCallFree(*x, *y);
  });
}

/// The `n` of `e : e + n`, or null.
static const ast::Expr *getWindowLength(const ast::SliceExpr &slice) {
  const auto *sum = llvm::dyn_cast_if_present<ast::BinaryExpr>(slice.getUpper());
  bool isWindow = slice.hasLower && !slice.hasStep && sum && sum->op == TokenKind::Plus &&
                  areSameAndCallFree(*slice.getLower(), sum->getLeft());
  if (!isWindow)
    return nullptr;
  // A window cannot start below 0, so `x[-3 : -3 + 2]` must be meant as an ordinary slice.
  std::optional<ast::NumericLiteral> start = ast::getNumericLiteral(*slice.getLower());
  return start && start->elements.front() < 0 ? nullptr : &sum->getRight();
}

void IRGen::emitSubscripts(const ast::IndexExpr &index, PathStep &step) {
  // To count axes, a slice is as good as an index.
  SmallVector<Subscript::Kind> kinds(step.list.subscripts.size(), Subscript::Index);
  for (const ast::ExprPtr &subscript : index.getSubscripts()) {
    bool isNewAxis = frontend.bindings.newAxes.contains(subscript.get());
    kinds.push_back(isa<ast::EllipsisExpr>(*subscript) ? Subscript::Ellipsis : Subscript::Index);
    kinds.back() = isNewAxis ? Subscript::NewAxis : kinds.back();
  }
  SmallVector<int64_t> axes = getAxes(kinds);
  for (const ast::ExprPtr &subscript : index.getSubscripts()) {
    size_t i = step.list.subscripts.size();
    if (kinds[i] == Subscript::Index)
      emitSubscript(*subscript, axes[i], step);
    else
      step.list.add(kinds[i]);
  }
}

void IRGen::emitSubscript(const ast::Expr &subscript, int64_t position, PathStep &step) {
  SubscriptList &list = step.list;
  AttributeList axis = {{attr::Axis, builder.getIntegerAttr(position)}};
  const auto *slice = dyn_cast<ast::SliceExpr>(&subscript);
  if (!slice)
    return list.add(Subscript::Index,
                    create(subscript.loc, ops::CheckIndex, {step.base, emit(subscript)}, axis));

  Value lower = slice->hasLower ? emit(*slice->getLower()) : Value();
  const ast::Expr *lengthExpr = getWindowLength(*slice);
  if (!lengthExpr) {
    Value upper = slice->hasUpper ? emit(*slice->getUpper()) : Value();
    return list.add(Subscript::Slice, lower, upper,
                    slice->hasStep ? emit(*slice->getStep()) : Value());
  }
  Value length = emit(*lengthExpr);
  list.add(Subscript::Window,
           create(slice->loc, ops::CheckWindow, {step.base, lower, length}, axis), length);
}

/// Emits everything up to the last step of `expr`, but does not read the place itself.
SmallVector<IRGen::PathStep, 2> IRGen::emitPath(const ast::Expr &expr) {
  if (!isa<ast::FieldExpr, ast::IndexExpr>(expr))
    return {};
  const ast::Expr &base = *expr.children.front();
  SmallVector<PathStep, 2> path = emitPath(base);

  // `a[i][j]` is `a[i, j]`, which saves copying a row.
  bool continuesIndices = isa<ast::IndexExpr>(expr) && isa<ast::IndexExpr>(base) &&
                          llvm::all_of(path.back().list.subscripts,
                                       [](Subscript s) { return s.kind == Subscript::Index; });
  if (!continuesIndices)
    path.push_back({&expr, path.empty() ? emit(base) : emitRead(path.back())});
  if (const auto *index = dyn_cast<ast::IndexExpr>(&expr))
    emitSubscripts(*index, path.back());
  return path;
}

Value IRGen::emitRead(const PathStep &step) {
  if (const auto *field = dyn_cast<ast::FieldExpr>(step.expr))
    return frontend.language.structs->emitGetField(*this, step.base, *field);
  return create(step.expr->loc, ops::Slice, concatenate(step.base, step.list.bounds),
                {{attr::Subscripts, SubscriptsAttr::get(frontend.context, step.list.subscripts)}});
}

Value IRGen::emitWrite(const PathStep &step, Value value) {
  if (const auto *field = dyn_cast<ast::FieldExpr>(step.expr))
    return frontend.language.structs->emitSetField(*this, step.base, *field, value);
  return create(builder.getLoc(), ops::Update, concatenate({step.base, value}, step.list.bounds),
                {{attr::Subscripts, SubscriptsAttr::get(frontend.context, step.list.subscripts)}});
}

void IRGen::assign(const ast::Expr &place, ArrayRef<PathStep> path, Value value, Location loc) {
  for (const PathStep &step : llvm::reverse(path)) {
    builder.setLoc(loc);
    value = emitWrite(step, value);
  }
  // A variable that a loop assigns is static nowhere in that loop, not even just after `n = 3`.
  const ast::VarDecl *variable = frontend.bindings.variables.lookup(ast::getPlaceRoot(place));
  if (innermostLoop && mayBeStatic.contains(value) && value.getType().isa<TensorType>() &&
      llvm::is_contained(getAssigned(*innermostLoop), variable))
    value = create(loc, ops::Cast, value);
  values[variable] = value;
}

void IRGen::emitAssignment(const ast::AssignStmt &assignment) {
  SmallVector<PathStep, 2> path = emitPath(*assignment.place);
  Value old;
  if (assignment.op != TokenKind::Equal)
    old = path.empty() ? emit(*assignment.place) : emitRead(path.back());
  Value value = emit(*assignment.value);
  if (old)
    value = create(assignment.loc, getOperatorOp(assignment.op), {old, value});
  assign(*assignment.place, path, value, assignment.loc);
}

void IRGen::emitSubscriptsAhead(const ast::Expr &place) {
  if (isa<ast::VariableExpr>(place))
    return;
  emitSubscriptsAhead(*place.children.front());
  for (const ast::ExprPtr &subscript : llvm::drop_begin(place.children)) {
    SmallVector<const ast::Expr *> bounds = {subscript.get()};
    if (const auto *slice = dyn_cast<ast::SliceExpr>(subscript.get())) {
      const ast::Expr *length = getWindowLength(*slice);
      bounds = {slice->getLower(), length ? length : slice->getUpper(), slice->getStep()};
    }
    for (const ast::Expr *bound : bounds)
      if (bound && !isa<ast::EllipsisExpr>(bound) && !frontend.bindings.newAxes.contains(bound))
        emittedAhead.try_emplace(bound, emit(*bound));
  }
}

/// In `i, x[i] = s;` the subscript is the old `i`. But a later place may be in the variable that an
/// earlier one has changed, so its path is followed only when its turn comes.
void IRGen::emitUnpacking(const ast::UnpackStmt &unpacking) {
  for (const ast::ExprPtr &place : unpacking.places)
    emitSubscriptsAhead(*place);
  Value whole = emit(*unpacking.value);
  builder.setLoc(unpacking.loc);
  Values parts = frontend.language.structs->emitParts(*this, whole);
  for (auto [variable, part] : llvm::zip(unpacking.variables, parts))
    values[&variable] = part;
  for (auto [place, part] : llvm::zip(unpacking.places, parts))
    assign(*place, emitPath(*place), part, unpacking.loc);
}

} // namespace toy
