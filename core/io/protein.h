// The protein type that every other part of Bilayer passes around.

#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/status.h"

namespace bilayer {

// The order of a profile's columns, which is PSI-BLAST's.
inline constexpr std::string_view kAminoAcids = "ARNDCQEGHILKMFPSTWYV";
inline constexpr int kNumAminoAcids = 20;
inline constexpr int kMinResidues = 20;
inline constexpr int kMaxResidues = 100'000;

// Something the user should know about a result that is nevertheless given.
struct Caution {
  std::string flag;     // A fixed word, such as "partial".
  std::string message;  // The same in plain language.
};

struct Protein {
  // Upper-case letters, and '*' for an inner stop. Empty if only scores are known.
  std::string residues;
  // PSI-BLAST scores, length x 20, a row a residue, columns as in kAminoAcids. Empty if only the
  // sequence is known.
  std::vector<int8_t> scores;
  std::vector<Caution> cautions;

  int length() const {
    return static_cast<int>(scores.empty() ? residues.size() : scores.size() / kNumAminoAcids);
  }
};

// The column of an upper-case residue, or -1 for anything but the 20 standard amino acids.
inline int AminoAcidIndex(char residue) {
  static constexpr std::array<int, 256> kIndex = [] {
    std::array<int, 256> index{};
    index.fill(-1);
    for (int i = 0; i < kNumAminoAcids; ++i) index[static_cast<uint8_t>(kAminoAcids[i])] = i;
    return index;
  }();
  return kIndex[static_cast<uint8_t>(residue)];
}

// How many residues are among the 20 standard amino acids.
int KnownResidues(std::string_view residues);

// OK if the protein can be classified. OutOfRange if it is well formed but has too few known
// residues, which callers report as skipped. InvalidArgument otherwise.
absl::Status CheckProtein(const Protein& protein);

// The error for a protein of more than kMaxResidues.
absl::Status TooLongError();

}  // namespace bilayer
