// Measures how much a profile knows beyond its sequence.
//
// With no homologues PSI-BLAST writes a slightly rescaled BLOSUM62, so the sign of such a profile
// is not equality with that matrix, but that rows of the same residue are all alike.

#pragma once

#include "core/io/protein.h"

namespace bilayer {

// The root mean square deviation of scores from the mean row of the same residue: 0 with no
// homologues, and 1.5 or more for a typical deep profile. The protein has residues and scores.
// Both of these give no more than `most`, and the lower that is, the sooner they can stop.
double ProfileSpread(const Protein& protein, double most = 256);

// How far to trust the profile over the sequence: from 0 at a spread of 0.5 to 1 at 1.5.
double ProfileTrust(const Protein& protein, double most = 1);

}  // namespace bilayer
