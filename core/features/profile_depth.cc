#include "core/features/profile_depth.h"

#include <algorithm>
#include <array>
#include <cmath>

namespace bilayer {

double ProfileSpread(const Protein& protein) {
  std::array<std::array<int, kNumAminoAcids>, kNumAminoAcids> sums{};
  std::array<int, kNumAminoAcids> counts{};
  int64_t squares = 0;
  const int8_t* row = protein.scores.data();
  for (const char residue : protein.residues) {
    if (const int acid = AminoAcidIndex(residue); acid >= 0) {
      ++counts[acid];
      int row_squares = 0;
      for (int c = 0; c < kNumAminoAcids; ++c) {
        sums[acid][c] += row[c];
        row_squares += row[c] * row[c];
      }
      squares += row_squares;
    }
    row += kNumAminoAcids;
  }
  auto deviation = static_cast<double>(squares);
  int freedom = 0;
  for (int acid = 0; acid < kNumAminoAcids; ++acid) {
    if (counts[acid] == 0) continue;
    freedom += kNumAminoAcids * (counts[acid] - 1);
    for (const double sum : sums[acid]) deviation -= sum * sum / counts[acid];
  }
  return freedom == 0 ? 0 : std::sqrt(std::max(0.0, deviation) / freedom);
}

double ProfileTrust(const Protein& protein) {
  return std::clamp(ProfileSpread(protein) - 0.5, 0.0, 1.0);
}

}  // namespace bilayer
