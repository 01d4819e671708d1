// Remarks on what runs on the GPU, and shows the kernels as PTX. No device is opened.
#include "ch7/tools/Tools7.h"

#include "ch4/tools/Recorder.h"
#include "ch4/tools/Snapshots.h"
#include "ch5/dialect/NestOps.h"
#include "ch6/tools/Listings.h"

namespace toy {

Tools7::Tools7(Chapter7 &compiler) : Tools6(compiler), compiler(compiler) {
  addKernelHandlers(compiler.handlers);
}

Pipeline Tools7::getAllPasses() {
  Pipeline all = compiler.getCpuPipeline();
  llvm::append_range(all, compiler.getGpuPipeline());
  return all;
}

namespace {

class OffloadRemarker : public Remarker {
public:
  using Remarker::Remarker;

  void notifyChosen(StringRef rule, Operation &op, const Twine &when, Operation *) override {
    if (rule == "offload")
      remarks.add(op.getLoc(), Topic::Offload, "offloaded to the GPU" + when);
  }

  void notifyDeclined(StringRef rule, Operation &op, const Twine &reason, Operation *) override {
    if (rule == "offload")
      remarks.add(op.getLoc(), Topic::Offload, "not offloaded: " + reason,
                  isNest(op) ? Nest(op).getSizes() : Shape());
  }
};

} // namespace

void Tools7::addRemarkers(Remarkers &remarkers, Remarks &remarks) {
  Tools6::addRemarkers(remarkers, remarks);
  remarkers.push_back(std::make_unique<OffloadRemarker>(remarks));
}

/// Without libdevice there may be no PTX, but the program is not at fault.
static void addPtx(DeviceModule &kernels, const PtxOptions &options, explore::Page &page) {
  if (kernels.program.kernels.empty()) {
    page.notes.emplace_back("No PTX: nothing here was offloaded. --remarks says why, and "
                            "--offload-above=0 offloads even small work.");
    return;
  }
  try {
    page.stages.push_back({"PTX", "The kernels, as assembly for NVIDIA GPUs.", "asm",
                           listAssembly(emitPtx(kernels, options), page)});
  } catch (const ProgramError &error) {
    page.notes.push_back(std::string("No PTX: ") + error.what() + ".");
  }
}

/// For a page about the CPU: `module` goes the GPU's way, and its passes go unshown.
LogicalResult Tools7::makeKernels(Module &module, explore::Page &page) {
  Silence silence(module.getContext());
  TwinRecorder twins(page);
  Attachment attachment(module.getContext(), twins);
  PassManager quiet(compiler.diagnostics, compiler.times);
  quiet.options = {.optimizes = compiler.passManager.options.optimizes,
                   .disabled = compiler.passManager.options.disabled};
  Pipeline passes = compiler.getGpuPipeline();
  // The host's nests would be numbered among those on the page.
  auto isForHost = [](const Pass &pass) { return pass.name == "version-loops"; };
  return quiet.run(ArrayRef(passes).take_until(isForHost), module);
}

LogicalResult Tools7::addModuleStages(Module &module, explore::Page &page) {
  llvm::SaveAndRestore lineTables(compiler.givesKernelsLineTables, true);
  std::unique_ptr<Module> copy = compiler.usesGpu() ? nullptr : copyModule(module);
  if (failed(Tools6::addModuleStages(module, page)) || (copy && failed(makeKernels(*copy, page))))
    return failure();
  if (compiler.kernels)
    addPtx(*compiler.kernels, compiler.ptxOptions, page);
  return success();
}

} // namespace toy
