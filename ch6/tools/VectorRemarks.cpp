// Remarks on vectorisation. That is LLVM's decision, so this has LLVM optimise the program once
// more, with debug locations, and listens to its own remarks.
#include "ch2/ir/CallGraph.h"
#include "ch5/dialect/LoopOps.h"
#include "ch5/passes/Passes.h"
#include "ch6/codegen/NativeCompiler.h"
#include "ch6/codegen/Translator.h"
#include "ch6/tools/Tools6.h"

#include "llvm/IR/DiagnosticHandler.h"
#include "llvm/IR/DiagnosticInfo.h"

#include <map>
#include <set>

namespace toy {
namespace {

/// A file, a line and a column.
using Position = std::tuple<std::string, int64_t, int64_t>;

/// What LLVM said of one innermost loop.
struct LoopReport {
  std::string function;
  Position position;
  std::string text;
  bool isMinor; // The loop is gone, and any other loop of its nest matters more.
  bool hasCall; // That is what keeps it from being vectorised.
};

class Collector : public llvm::DiagnosticHandler {
public:
  explicit Collector(std::vector<LoopReport> &reports) : reports(reports) {}

  bool isAnalysisRemarkEnabled(StringRef pass) const override { return pass == "loop-vectorize"; }
  bool isMissedOptRemarkEnabled(StringRef pass) const override { return pass == "loop-vectorize"; }
  bool isPassedOptRemarkEnabled(StringRef pass) const override {
    return pass == "loop-vectorize" || pass == "loop-idiom" || pass == "loop-unroll";
  }
  bool isAnyRemarkEnabled() const override { return true; }

  bool handleDiagnostics(const llvm::DiagnosticInfo &info) override {
    const auto *remark = dyn_cast<llvm::DiagnosticInfoIROptimization>(&info);
    if (!remark || !remark->isEnabled())
      return true;
    if (std::string text = word(*remark); !text.empty())
      reports.push_back(
          {remark->getFunction().getName().str(),
           {remark->isLocationAvailable() ? remark->getLocation().getRelativePath().str() : "",
            remark->getLocation().getLine(), remark->getLocation().getColumn()},
           text,
           remark->getPassName() != "loop-vectorize",
           std::exchange(reason, {}).name == "CantVectorizeLibcall"});
    return true;
  }

private:
  /// LLVM gives its reasons first, at whichever instruction is to blame, and then names the loop.
  std::string word(const llvm::DiagnosticInfoIROptimization &remark) {
    StringRef name = remark.getRemarkName();
    if (name == "FullyUnrolled")
      return "not vectorised as a loop: it is so short that LLVM unrolls it";
    if (remark.getPassName() == "loop-idiom")
      return "turned by LLVM into a call that fills or copies memory";
    if (name == "Vectorized")
      return "vectorised, " + getArgument(remark, "VectorizationFactor") + " elements at a time";
    if (name == "MissedDetails")
      return "not vectorised: LLVM says \"" + reason.text + "\"";
    if (name == "VectorizationNotBeneficial")
      return "not vectorised: LLVM finds that it would be no faster";
    // A reason reads "verdict: reason. Advice".
    std::string message = remark.getMsg();
    if (reason.text.empty() && isa<llvm::OptimizationRemarkAnalysis>(remark))
      reason = {name.str(),
                StringRef(message)
                    .split(": ")
                    .second.take_until([](char c) { return c == '.' || c == '\n' || c == ';'; })
                    .str()};
    return "";
  }

  static std::string getArgument(const llvm::DiagnosticInfoIROptimization &remark, StringRef key) {
    for (const auto &argument : remark.getArgs())
      if (argument.Key == key)
        return argument.Val;
    return "";
  }

  std::vector<LoopReport> &reports;
  struct {
    std::string name;
    std::string text;
  } reason;
};

/// Leaves LLVM just the functions that it would optimise in a real compilation.
void keepOnly(const DenseSet<Function> &hot, Module &module, llvm::Module &code) {
  for (Function function : module.getFunctions()) {
    llvm::Function *translated = code.getFunction(getSymbolName(function));
    if (function.isDeclaration() || hot.contains(function))
      continue;
    translated->deleteBody();
    function.walk([&](Operation &op) {
      if (op.hasTrait(CallLike))
        if (llvm::Function *callee = code.getFunction(getSymbolName(module.getCallee(op))))
          callee->setLinkage(llvm::Function::ExternalLinkage);
    });
  }
}

class VectorRemarker : public Remarker {
public:
  VectorRemarker(Remarks &remarks, bool optimizesAll)
      : Remarker(remarks), optimizesAll(optimizesAll) {}

  LogicalResult watchPipeline(Module &module, Run run) override {
    if (failed(run()))
      return failure();
    DenseSet<Function> hot = findHotFunctions(module);
    if (optimizesAll)
      hot.insert_range(module.getFunctions());
    std::vector<LoopReport> reports = askLLVM(module, hot);

    CallGraph graph(module);
    for (Function function : module.getFunctions())
      function.walk([&](Operation &op) { noteOwnFacts(op, hot.contains(function), graph); });
    llvm::StringMap<Function> symbols;
    for (Function function : module.getFunctions())
      symbols[getSymbolName(function)] = function;
    for (const LoopReport &report : reports)
      if (Operation *loop = loops[report.position]; loop && !isAboutDriver(report, *loop))
        note(symbols.lookup(report.function), loop->getLoc(), graph,
             {report.isMinor ? Minor : Major, report.text});
    addRemarks();
    return success();
  }

private:
  /// One place may have several loops. Only its weightiest facts are told.
  enum Weight : uint8_t { Slight, Minor, Major, Decisive };
  using Fact = std::pair<Weight, std::string>;

  std::vector<LoopReport> askLLVM(Module &module, const DenseSet<Function> &hot) {
    std::vector<LoopReport> reports;
    PhaseTimes untimed;
    NativeCompiler(remarks.sources, untimed, {.hasDebugInfo = true})
        .inspectLLVM(module, [&](llvm::Module &code) {
          keepOnly(hot, module, code);
          code.getContext().setDiagnosticHandler(std::make_unique<Collector>(reports));
          Backend::createForHost().optimize(code);
        });
    return reports;
  }

  /// A loop that calls nests, or only prefetches, does no arithmetic to vectorise.
  bool isAboutDriver(const LoopReport &report, Operation &loop) const {
    return drivers.contains(loop.getLoc().getPointer()) && report.hasCall;
  }

  /// What LLVM is never asked about.
  void noteOwnFacts(Operation &op, bool isOptimized, const CallGraph &graph) {
    if (isSerialLoop(op)) {
      SourcePosition position = remarks.sources.getPosition(op.getLoc());
      loops[{std::string(position.file), position.line, position.column}] = &op;
    }
    if (isSerialLoop(op) && !isOptimized)
      note(op.getParentFunction(), op.getLoc(), graph,
           {Slight, "not vectorised: too little work to be worth LLVM's time"});
    Module &module = *op.getParentFunction().getParent();
    if (op.getParentOp() && (op.is(memref::Prefetch) ||
                             (op.is(func::Call) && module.getCallee(op).getAttrs().get(NestAttr))))
      drivers.insert(op.getParentOp()->getLoc().getPointer());
    if (op.getNumResults() == 1 && op.getResult().getType().isa<VectorType>())
      note(op.getParentFunction(), op.getLoc(), graph, {Decisive, "vectorised by its schedule"});
  }

  /// Equal nests share one function, so what is true of it is true at each call.
  void note(Function function, Location loc, const CallGraph &graph, const Fact &fact) {
    facts[loc.getPointer()].insert(fact);
    if (function && function.getAttrs().get(NestAttr) && function.getLoc() == loc)
      for (Operation *call : graph.getCallsTo(function))
        facts[call->getLoc().getPointer()].insert(fact);
  }

  void addRemarks() {
    for (auto &[place, known] : facts) {
      Weight most = known.rbegin()->first;
      std::erase_if(known, [&](const Fact &fact) { return fact.first != most; });
      for (const Fact &fact : known)
        remarks.add(Location::getFromPointer(place), Topic::Vector,
                    fact.second + (known.size() > 1 ? " (some of its loops)" : ""));
    }
  }

  bool optimizesAll;
  std::map<Position, Operation *> loops;
  DenseSet<const char *> drivers;
  std::map<const char *, std::set<Fact>> facts;
};

} // namespace

std::unique_ptr<Remarker> createVectorRemarker(Remarks &remarks, bool optimizesAll) {
  return std::make_unique<VectorRemarker>(remarks, optimizesAll);
}

} // namespace toy
