// Lists the passes, and keeps each from IR that it cannot take.
#include "ch4/inspect/PassCatalog.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Format.h"

namespace toy {

bool containsOp(Module &module, function_ref<bool(Operation &)> predicate) {
  bool isFound = false;
  for (Function function : module.getFunctions())
    function.walk([&](Operation &op) { isFound |= predicate(op); });
  return isFound;
}

static const Pass *findPass(ArrayRef<Pass> pipeline, StringRef name) {
  return llvm::find_if(pipeline, [&](const Pass &pass) { return pass.name == name; });
}

void printPassList(ArrayRef<Pass> pipeline, const PassCatalog &catalog, raw_ostream &os) {
  auto printRow = [&](StringRef name, StringRef role) {
    os << llvm::left_justify(name, 21) << " " << llvm::left_justify(role, 9)
       << catalog.lookup(name).description << "\n";
  };
  for (const Pass &pass : pipeline)
    printRow(pass.name, pass.role == Pass::Required ? "always" : "-opt");
  for (StringRef name : catalog.keys())
    if (findPass(pipeline, name) == pipeline.end())
      printRow(name, "unused");
}

namespace {

/// What has been run on a module so far.
class Progress {
public:
  Progress(ArrayRef<Pass> pipeline, const PassCatalog &catalog)
      : pipeline(pipeline), catalog(&catalog) {}

  void run(const Pass &pass, Module &module) {
    PassInfo::Place place = catalog->lookup(pass.name).place;
    if (place != PassInfo::Anywhere)
      checkReady(pass, module, place);
    bool converts = place == PassInfo::Converts && isNeeded(pass, module);
    pass.run(module);
    done.insert(pass.name);
    if (converts)
      lastConversion = &pass;
  }

private:
  bool isNeeded(const Pass &pass, Module &module) const {
    PassInfo info = catalog->lookup(pass.name);
    return !info.isNeeded || info.isNeeded(module);
  }

  void checkReady(const Pass &pass, Module &module, PassInfo::Place place) const {
    if (lastConversion && &pass <= lastConversion)
      fail("pass '" + pass.name.str() + "' cannot run " +
           (&pass == lastConversion ? "twice" : "after '" + lastConversion->name.str() + "'"));
    SmallVector<StringRef> missing;
    for (const Pass &earlier : ArrayRef(lastConversion ? lastConversion : pipeline.begin(), &pass))
      if (earlier.role == Pass::Required && !done.contains(earlier.name) &&
          isNeeded(earlier, module))
        missing.push_back(earlier.name);
    if (place == PassInfo::OnGenericIR && missing == ArrayRef<StringRef>{"specialize"})
      return;
    if (!missing.empty())
      fail("the IR is not ready for pass '" + pass.name.str() + "'; run " +
           llvm::join(missing, ",") + " before it");
  }

  ArrayRef<Pass> pipeline;
  const PassCatalog *catalog;
  DenseSet<StringRef> done;
  const Pass *lastConversion = nullptr;
};

} // namespace

std::vector<Pass> selectPasses(ArrayRef<std::string> names, ArrayRef<Pass> pipeline,
                               const PassCatalog &catalog) {
  // Each pass of the result has the progress as it stood before it, so --check-passes can run one
  // a second time.
  auto history =
      std::make_shared<std::vector<Progress>>(names.size() + 1, Progress(pipeline, catalog));
  std::vector<Pass> selected;
  for (size_t i = 0; i < names.size(); ++i) {
    const Pass *pass = findPass(pipeline, names[i]);
    selected.push_back({pass->name, Pass::Required, [history, i, pass](Module &module) {
                          (*history)[i + 1] = (*history)[i];
                          (*history)[i + 1].run(*pass, module);
                        }});
  }
  return selected;
}

} // namespace toy
