// Expands the paths that a user names into the files to read.

#pragma once

#include <span>
#include <string>
#include <vector>

namespace bilayer {

// A folder stands for everything under it that is not hidden, in sorted order. Any other path, a
// folder that cannot be listed included, stands for itself, so that reading it reports the cause.
std::vector<std::string> ListFiles(std::span<const std::string> paths);

}  // namespace bilayer
