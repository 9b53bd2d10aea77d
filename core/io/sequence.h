// Turns sequence text, as people and programs write it, into residues.

#pragma once

#include <string_view>
#include <vector>

#include "absl/status/status.h"
#include "core/io/protein.h"

namespace bilayer {

// Letters of either case are residues. Blanks, numbering, alignment gaps and a final stop are not.
class SequenceBuilder {
 public:
  // Fails on any other character, and past kMaxResidues.
  absl::Status Append(std::string_view text);
  size_t size() const { return protein_.residues.size(); }
  Protein Finish() &&;

 private:
  Protein protein_;
  bool gapped_ = false;
};

// What is odd about the residues themselves: inner stops, or mostly unknown ones.
std::vector<Caution> ResidueCautions(std::string_view residues);

}  // namespace bilayer
