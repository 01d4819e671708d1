// Takes what a program prints to standard output, or to the file that -o names. A line arrives
// within a moment, and nothing is lost however the run ends.
#pragma once

#include "common/runtime/Files.h"
#include "common/runtime/Print.h"

#include <condition_variable>
#include <optional>
#include <thread>

namespace toy::runtime {

class RunOutput {
public:
  /// An empty path means standard output. No file is touched before the first write.
  explicit RunOutput(std::string path = "") : path(std::move(path)) {}
  ~RunOutput();

  /// These three throw ProgramError.
  void write(std::string_view text);
  void flush();
  /// The run has succeeded, so the output may take the place of an old file.
  void finish();
  /// The run has failed. Part of an output must not replace a whole one, and must not be lost
  /// either, so it may go elsewhere. Then this gives a note that says where.
  std::string abandon();

  bool isUsed() const { return file != nullptr; }

private:
  void open();
  void writePending();
  void flushNowAndThen();
  [[noreturn]] void failWith(std::error_code cause) const;
  std::string moveToStandardOutput();

  const std::string path;
  std::unique_ptr<Descriptor> ownFile;
  std::unique_ptr<Draft> draft;     // Only if an old file is to be replaced.
  const Descriptor *file = nullptr; // One of those two.
  bool isUnbuffered = false;

  std::mutex mutex;
  std::string pending;
  std::error_code error; // Of a write. Nothing is written after one.
  bool isOver = false;
  std::condition_variable hasChanged;
  std::thread flusher;

  std::optional<OnSignal> rescue;
  ScopedOutput prints{[this](std::string_view text) { write(text); }, [this] { flush(); }, path};
};

} // namespace toy::runtime
