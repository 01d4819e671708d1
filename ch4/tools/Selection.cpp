// A pass is ready if no required pass before it has anything left to do. This finds out by trying.
#include "ch4/tools/Attachment.h"
#include "ch4/tools/Snapshots.h"
#include "ch4/tools/Tools4.h"

#include "llvm/ADT/StringExtras.h"

namespace toy {

/// `@"pad(<2>, 3)"` becomes `@pad`. A quote inside a string is printed escaped, so none is touched.
static std::string dropShapesFromNames(StringRef text) {
  std::string plain;
  while (!text.empty()) {
    auto [before, rest] = text.split(" @\"");
    auto [name, after] = rest.split('"');
    plain += (before + (name.empty() ? "" : " @") + name.split('(').first).str();
    text = after;
  }
  return plain;
}

/// Specialising again renames and reorders the clones, and that is no change.
static std::vector<std::string> summarize(Module &module) {
  std::vector<std::string> texts = getTexts(module);
  llvm::transform(texts, texts.begin(), dropShapesFromNames);
  llvm::sort(texts);
  return texts;
}

namespace {

/// What has been run on a module so far.
class Progress {
public:
  Progress(ArrayRef<Pass> pipeline, Diagnostics &diagnostics)
      : pipeline(pipeline), diagnostics(&diagnostics) {}

  void run(const Pass &pass, Module &module) {
    if (pass.place != Pass::Anywhere)
      checkReady(pass, module);
    done.insert(pass.name);
    std::vector<std::string> before = summarize(module);
    pass.run(module);
    if (pass.place == Pass::Converts && succeeded(diagnostics->getResult()) &&
        summarize(module) != before)
      lastConversion = &pass;
  }

private:
  /// Stops at one that fails, since the later ones cannot be tried.
  SmallVector<StringRef> findMissing(ArrayRef<Pass> earlier, Module &module) const {
    std::unique_ptr<Module> copy = copyModule(module);
    Silence silence(module.getContext());
    SmallVector<StringRef> missing;
    for (const Pass &pass : earlier) {
      if (pass.role != Pass::Required || done.contains(pass.name))
        continue;
      std::vector<std::string> before = summarize(*copy);
      pass.run(*copy);
      if (failed(diagnostics->getResult())) {
        diagnostics->flush(llvm::nulls());
        missing.push_back(pass.name);
        break;
      }
      if (summarize(*copy) != before)
        missing.push_back(pass.name);
    }
    return missing;
  }

  void checkReady(const Pass &pass, Module &module) const {
    if (lastConversion && &pass <= lastConversion)
      fail("pass '" + pass.name.str() + "' cannot run " +
           (&pass == lastConversion ? "twice" : "after '" + lastConversion->name.str() + "'"));
    SmallVector<StringRef> missing =
        findMissing({lastConversion ? lastConversion : pipeline.begin(), &pass}, module);
    if (pass.place == Pass::OnGenericIR && missing == ArrayRef<StringRef>{"specialize"})
      return;
    if (!missing.empty())
      fail("the IR is not ready for pass '" + pass.name.str() + "'; run " +
           llvm::join(missing, ",") + " before it");
  }

  ArrayRef<Pass> pipeline;
  Diagnostics *diagnostics;
  DenseSet<StringRef> done;
  const Pass *lastConversion = nullptr;
};

} // namespace

Pipeline selectPasses(ArrayRef<std::string> names, ArrayRef<Pass> pipeline,
                      Diagnostics &diagnostics) {
  // Each pass of the result has the progress as it stood before it, so --check-passes can run one
  // a second time.
  auto history =
      std::make_shared<std::vector<Progress>>(names.size() + 1, Progress(pipeline, diagnostics));
  Pipeline selected;
  for (size_t i = 0; i < names.size(); ++i) {
    const Pass *pass =
        llvm::find_if(pipeline, [&](const Pass &each) { return each.name == names[i]; });
    selected.push_back(*pass);
    selected.back().role = Pass::Required;
    selected.back().run = [history, i, pass](Module &module) {
      (*history)[i + 1] = (*history)[i];
      (*history)[i + 1].run(*pass, module);
    };
  }
  return selected;
}

} // namespace toy
