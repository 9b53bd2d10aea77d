// Sums over a profile's rows that show whether they are PSI-BLAST's. Private to score_check.cc.

#pragma once

#include "core/io/protein.h"

namespace bilayer {

// Rows whose scores are all equal, as an X's are, say nothing and are left out. Scores below -16
// count as that, or else one of minus infinity would outweigh the rest.
struct ScoreEvidence {
  double rows;
  double least, most, sum;  // Of all the scores, and 0.
  // A row's frequencies sum to more than 1 above its true lambda, and to less below it.
  double too_large, too_small;  // Rows whose true lambda is far below kLambda, and far above it.
  double imbalance;             // How far from 1 they sum at kLambda.
  // Differences between pairs of amino acids that score alike at most positions, and that do not.
  double alike, unlike;
  // With the mean of all but a row's best score: how far the best one's frequent substitutes are
  // above it, and how far the row's worst is below.
  double substitutes, range;
  // Rows with a standard residue, and how far its score and the best are above the row's mean.
  double known, own, best;
};

// From `rows` rows that are spread evenly.
ScoreEvidence GatherEvidence(const Protein& protein, int rows);

}  // namespace bilayer
