// Chapter 5's tools: nests and loops, for --check-passes, --remarks and --explore.
#pragma once

#include "ch4/tools/Tools4.h"
#include "ch5/Chapter5.h"
#include "ch5/dialect/NestOps.h"

namespace toy {

class Tools5 : public Tools4 {
public:
  explicit Tools5(Chapter5 &compiler);

protected:
  LogicalResult addModuleStages(Module &module, explore::Page &page) override;
  void addRemarkers(Remarkers &remarkers, Remarks &remarks) override;
};

/// Nests never outlive the passes, so only --check-passes needs to run them.
void addNestHandlers(Handlers &handlers);
/// Lets a trial run nests and loops.
void setUpLoopTrial(Trial &trial);

std::unique_ptr<Remarker> createTensorRemarker(Remarks &remarks);
std::unique_ptr<Remarker> createScheduleRemarker(Remarks &remarks);

/// `i < 256, sum j < 10`
std::string describeAxes(Nest nest);

class ScheduleRecorder : public Observer {
public:
  explicit ScheduleRecorder(explore::Page &page) : page(page) {}

  void notifyChosen(StringRef rule, Operation &op, const Twine &, Operation *root) override;

private:
  explore::Page &page;
};

} // namespace toy
