// Replaces a file all at once.

#pragma once

#include <string>
#include <string_view>

#include "absl/status/status.h"

namespace bilayer {

// Writes beside `path`, syncs and renames, so that `path` never holds part of `bytes`.
absl::Status WriteAtomically(const std::string& path, std::string_view bytes);

// Whether WriteAtomically() could create `path`, to be asked before long work.
absl::Status CheckWritable(const std::string& path);

}  // namespace bilayer
