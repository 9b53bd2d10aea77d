// Facts about the machine and the running program.

#pragma once

#include <filesystem>

namespace bilayer {

// The folder that holds this program's executable.
std::filesystem::path ProgramFolder();

// How many CPUs this process may keep busy: those in its affinity mask, or its control group's
// quota, rounded up, if that is fewer. `cgroups` is where control groups are mounted.
int AvailableCpus(const std::filesystem::path& cgroups = "/sys/fs/cgroup");

// Makes the allocator keep up to `bytes` of freed memory for reuse. By default it gives large
// blocks back to the kernel, and a network then pays page faults for its activations in every
// batch.
void KeepFreedMemory(int bytes);

}  // namespace bilayer
