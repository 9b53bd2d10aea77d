#include "core/io/machine.h"

#ifdef __APPLE__
#include <mach-o/dyld.h>
#else
#include <sched.h>
#endif

#include <algorithm>
#include <cstdint>
#include <fstream>
#include <string>
#include <thread>

namespace bilayer {

#ifdef __APPLE__

std::filesystem::path ProgramFolder() {
  uint32_t size = 0;
  _NSGetExecutablePath(nullptr, &size);
  std::string path(size, '\0');
  _NSGetExecutablePath(path.data(), &size);
  std::error_code ignored;
  return std::filesystem::canonical(path.c_str(), ignored).parent_path();
}

int AvailableCpus(const std::filesystem::path& /*cgroups*/) {
  return std::max(1, static_cast<int>(std::thread::hardware_concurrency()));
}

#else

std::filesystem::path ProgramFolder() {
  std::error_code ignored;
  return std::filesystem::read_symlink("/proc/self/exe", ignored).parent_path();
}

int AvailableCpus(const std::filesystem::path& cgroups) {
  cpu_set_t allowed;
  int64_t cpus = sched_getaffinity(0, sizeof(allowed), &allowed) == 0 ? CPU_COUNT(&allowed) : 1;
  // With no quota, version 2 has "max", which reads as 0, and version 1 has -1.
  int64_t quota = 0, period = 0;
  if (std::ifstream version2(cgroups / "cpu.max"); version2) {
    version2 >> quota >> period;
  } else {
    std::ifstream(cgroups / "cpu/cpu.cfs_quota_us") >> quota;
    std::ifstream(cgroups / "cpu/cpu.cfs_period_us") >> period;
  }
  if (quota > 0 && period > 0) cpus = std::min(cpus, (quota + period - 1) / period);
  return static_cast<int>(cpus);
}

#endif

}  // namespace bilayer
