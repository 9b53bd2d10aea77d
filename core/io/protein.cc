#include "core/io/protein.h"

#include <algorithm>
#include <array>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"

namespace bilayer {

int AminoAcidIndex(char residue) {
  static constexpr std::array<int, 256> kIndex = [] {
    std::array<int, 256> index{};
    index.fill(-1);
    for (int i = 0; i < kNumAminoAcids; ++i) index[static_cast<uint8_t>(kAminoAcids[i])] = i;
    return index;
  }();
  return kIndex[static_cast<uint8_t>(residue)];
}

absl::Status TooLongError() {
  return absl::InvalidArgumentError(
      absl::StrCat("the protein is longer than the limit of ", kMaxResidues, " residues"));
}

absl::Status CheckProtein(const Protein& protein) {
  const int length = protein.length();
  if (protein.scores.size() % kNumAminoAcids != 0) {
    return absl::InvalidArgumentError(
        absl::StrCat("found ", protein.scores.size(), " scores, expected 20 for each residue"));
  }
  if (!protein.residues.empty() && std::ssize(protein.residues) != length) {
    return absl::InvalidArgumentError(absl::StrCat("found ", protein.residues.size(),
                                                   " residues for ", length, " rows of scores"));
  }
  if (length == 0) return absl::InvalidArgumentError("the protein has no residues");
  if (length > kMaxResidues) return TooLongError();
  const auto odd = std::ranges::find_if(protein.residues,
                                        [](char c) { return !absl::ascii_isupper(c) && c != '*'; });
  if (odd != protein.residues.end()) {
    return absl::InvalidArgumentError(
        absl::StrCat("residue ", odd - protein.residues.begin() + 1, " is not a letter"));
  }
  if (length < kMinResidues) {
    return absl::OutOfRangeError(absl::StrCat("too short: ", length, " residues, and at least ",
                                              kMinResidues, " are needed"));
  }
  return absl::OkStatus();
}

}  // namespace bilayer
