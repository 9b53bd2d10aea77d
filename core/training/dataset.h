// The proteins that a model is trained on.

#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "core/io/labelled_proteins.h"

namespace bilayer {

// Takes one line for the user.
using Report = std::function<void(std::string_view)>;

struct Example {
  std::string id;
  Protein protein;
  int type = 0;  // An index into the classes.
};

using Examples = std::vector<const Example*>;

struct Dataset {
  std::vector<std::string> classes;
  std::vector<Example> examples;

  Examples All() const;
  // Changes whenever a class, protein or label does.
  std::string Fingerprint() const;
};

// The classes are the labels found: the eight standard types in their usual order, then any others
// in alphabetical order. Reports the proteins that were left out, proteins that are identical but
// labelled differently, and tiny classes. Fails with fewer than two classes.
absl::StatusOr<Dataset> MakeDataset(LabelledProteins set, const Report& report);

struct Split {
  Examples kept;
  Examples held_out;
};

// Holds out a fifth of each class, rounded down.
Split HoldOut(const Examples& examples, uint64_t seed);

}  // namespace bilayer
