// Facts about the machine and the running program.

#pragma once

#include <filesystem>

namespace bilayer {

// The folder that holds this program's executable.
std::filesystem::path ProgramFolder();

// How many CPUs this process may keep busy: those in its affinity mask, or its control group's
// quota, rounded up, if that is fewer. `cgroups` is where control groups are mounted.
int AvailableCpus(const std::filesystem::path& cgroups = "/sys/fs/cgroup");

}  // namespace bilayer
