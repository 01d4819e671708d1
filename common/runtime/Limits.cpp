// Asks the kernel, and the files of this process's control groups (version 2).
#include "common/runtime/Limits.h"

#include <algorithm>
#include <atomic>
#include <cstdint>
#include <fstream>
#include <sched.h>
#include <string>
#include <sys/resource.h>
#include <unistd.h>

namespace toy::runtime {

/// The folder of this process's group, and of each group around it. All their limits hold.
static std::vector<std::string> findControlGroups() {
  std::vector<std::string> folders;
  std::ifstream groups("/proc/self/cgroup");
  for (std::string line; std::getline(groups, line);)
    if (line.starts_with("0::/"))
      for (std::string path = line.substr(3) + "/"; !path.empty();) {
        path.erase(path.rfind('/'));
        folders.push_back("/sys/fs/cgroup" + path);
      }
  return folders;
}

// Where a group has no limit, its file says `max` or is missing, and no number can be read.

unsigned countAvailableCores() {
  cpu_set_t allowed;
  int64_t cores = sched_getaffinity(0, sizeof(allowed), &allowed) == 0 ? CPU_COUNT(&allowed) : 1;
  for (const std::string &group : findControlGroups()) {
    int64_t quota = 0;
    int64_t period = 0;
    if (std::ifstream(group + "/cpu.max") >> quota >> period && period > 0)
      cores = std::min(cores, (quota + period - 1) / period);
  }
  return std::clamp<int64_t>(cores, 1, MaxThreads);
}

size_t getPhysicalMemory() {
  static const size_t Bytes = size_t(sysconf(_SC_PHYS_PAGES)) * size_t(sysconf(_SC_PAGESIZE));
  return Bytes;
}

size_t getMemoryLimit() {
  rlimit addressSpace{};
  getrlimit(RLIMIT_AS, &addressSpace);
  size_t least = std::min(getPhysicalMemory(), addressSpace.rlim_cur);
  for (const std::string &group : findControlGroups())
    if (size_t limit = 0; std::ifstream(group + "/memory.max") >> limit)
      least = std::min(least, limit);
  return least;
}

/// What the group's processes hold already. Cached files do not count, since they make way.
static int64_t readAnonymousBytes(const std::string &group) {
  std::ifstream statistics(group + "/memory.stat");
  std::string name;
  for (int64_t bytes = 0; statistics >> name >> bytes;)
    if (name == "anon")
      return bytes;
  return 0;
}

static size_t findRoomForTensors() {
  constexpr int64_t Reserve = int64_t(16) << 20; // For page tables, stacks and the like.
  auto room = int64_t(getPhysicalMemory());
  for (const std::string &group : findControlGroups())
    if (int64_t limit = 0; std::ifstream(group + "/memory.max") >> limit)
      room = std::min(room, limit - limit / 64 - Reserve - readAnonymousBytes(group));
  return std::max(room, Reserve);
}

static std::atomic<size_t> claimedBytes = 0;

bool claimMemory(size_t bytes) {
  static const size_t Room = findRoomForTensors();
  if (claimedBytes.fetch_add(bytes) + bytes <= Room)
    return true;
  releaseMemory(bytes);
  return false;
}

void releaseMemory(size_t bytes) { claimedBytes -= bytes; }

} // namespace toy::runtime
