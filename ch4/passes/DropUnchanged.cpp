// Once structs are taken apart, a loop that assigns one field carries them all. This takes the
// others out of it.
#include "ch4/passes/Exits.h"
#include "ch4/passes/Passes.h"

#include <set>

namespace toy {

/// Whatever a loop or an `if` passes on stands last in each of its lists.
Values dropUnchanged(Operation &op, Rewriter &rewriter) {
  auto getPassed = [&](const Values &list) {
    return Values(ArrayRef(list).take_back(op.getNumResults()));
  };
  bool isBranch = op.hasTrait(Branches);
  Values results = getPassed((isBranch ? op.getBody(0).getTerminator() : op).getOperands());
  std::set<size_t> changed;
  for (Region &region : op.getRegions()) {
    Block &block = region.getBlock();
    Values given = isBranch ? results : getPassed(block.getArguments());
    for (auto [i, passed] : llvm::enumerate(getPassed(block.getTerminator().getOperands())))
      if (passed != given[i])
        changed.insert(i);
  }
  if (changed.size() == results.size())
    return op.getResults();
  auto keepChanged = [&](const Values &list) {
    Values kept(list.begin(), list.end() - results.size());
    for (size_t first = kept.size(); size_t i : changed)
      kept.push_back(list[first + i]);
    return kept;
  };

  for (Region &region : op.getRegions()) {
    Block &block = region.getBlock();
    Operation &exit = block.getTerminator();
    replaceTerminator(rewriter, exit, exit.getDefinition(), keepChanged(exit.getOperands()));
    Values unused;
    for (auto [i, argument] : llvm::enumerate(getPassed(block.getArguments())))
      if (!changed.contains(i))
        rewriter.replaceAllUsesWith(unused.emplace_back(argument), results[i]);
    block.eraseUnusedArguments(unused);
  }
  Operation &rebuilt =
      rewriter.rebuild(op, isBranch ? op.getOperands() : keepChanged(op.getOperands()),
                       getTypes(keepChanged(op.getResults())));
  for (auto [i, result] : llvm::zip(changed, rebuilt.getResults()))
    results[i] = result;
  for (auto [old, result] : llvm::zip(op.getResults(), results))
    rewriter.replaceAllUsesWith(old, result);
  rewriter.eraseOp(op);
  return results;
}

} // namespace toy
