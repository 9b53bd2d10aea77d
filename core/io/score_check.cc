#include "core/io/score_check.h"

#include <algorithm>
#include <cmath>

#include "absl/strings/str_cat.h"
#include "core/io/score_evidence.h"

namespace bilayer {
namespace {

// What is wrong with `rows` rows that are spread evenly, or null. The thresholds lie between real
// profiles and their corruptions.
const char* FaultIn(const Protein& protein, int rows) {
  const ScoreEvidence seen = GatherEvidence(protein, rows);
  if (seen.rows == 0) return "every row has one score for all amino acids";
  if (seen.too_large > 0.7 * seen.rows) {
    return seen.least >= 0 ? "none is negative, so they may be frequencies, percentages or counts"
           : seen.sum > 0 && seen.most < 32
               ? "they are mostly positive, so their signs may be flipped"
               : "they are too large, so they may be on another scale than half bits";
  }
  // Repeats can look disordered, and MMseqs2's rows unbalanced. Only a wrong order is both.
  const double disorder = seen.alike / (seen.unlike + 1) - seen.substitutes / seen.range;
  if (disorder > 0.3 && seen.imbalance > 0.05 * seen.rows) {
    return "similar amino acids do not score alike, so the columns may be in another order "
           "than stated, or the matrix transposed";
  }
  if (seen.too_small > 0.42 * seen.rows && seen.most < 8)
    return "they are too small, so they may be on another scale than half bits";
  if (seen.known > 0 && seen.own < (0.55 - 1.3 / std::sqrt(seen.known)) * seen.best) {
    return "residues score poorly in their own columns, so the rows may be shifted or another "
           "protein's, or the columns in another order than stated";
  }
  return nullptr;
}

// PSI-BLAST scores an unknown residue -1. It writes rows of zeros rarely, and was seen to write at
// most five together.
absl::Status CheckNotPadded(const std::vector<int8_t>& scores) {
  constexpr int kLeastPadding = 6;
  const auto nonzero = [](int8_t score) { return score != 0; };
  const auto before = (std::ranges::find_if(scores, nonzero) - scores.begin()) / kNumAminoAcids;
  const auto after =
      (std::find_if(scores.rbegin(), scores.rend(), nonzero) - scores.rbegin()) / kNumAminoAcids;
  if (std::max(before, after) < kLeastPadding) return absl::OkStatus();
  return absl::InvalidArgumentError(
      absl::StrCat("the ", before > after ? "first " : "last ", std::max(before, after),
                   " rows of scores are all zeros, which looks like padding: remove them"));
}

}  // namespace

absl::Status CheckScores(const Protein& protein) {
  // A sample is enough to pass, and only the whole profile to fail.
  constexpr int kSample = 64;
  const char* fault = FaultIn(protein, std::min(protein.length(), kSample));
  if (fault != nullptr) fault = FaultIn(protein, protein.length());
  if (fault == nullptr) return CheckNotPadded(protein.scores);
  return absl::InvalidArgumentError(std::string("these are not PSI-BLAST scores: ") + fault);
}

}  // namespace bilayer
