// Pairs labels with their proteins, for training and evaluation alike.

#pragma once

#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "core/io/protein.h"

namespace bilayer {

struct LabelledProtein {
  std::string id;
  std::string label;
  Protein protein;
};

struct LabelledProteins {
  std::vector<LabelledProtein>
      proteins;  // In the order of their labels; each passes CheckProtein().
  // Why each of the others was left out. A too-short protein is OutOfRange.
  std::vector<absl::Status> left_out;
};

// Reads `labels` (see ReadLabels) and the files that it names. An id that is repeated with one
// label counts once, and one with conflicting labels is left out. Fails only if the labels are
// unreadable.
absl::StatusOr<LabelledProteins> ReadLabelledProteins(const std::string& labels);

}  // namespace bilayer
