// Trains DRHGNN.

#pragma once

#include <span>

#include "core/models/member.h"
#include "core/training/loop.h"

namespace bilayer {

// Trains on all of `examples`, which have profiles and become the references. With `epochs` of 0, a
// first run on four fifths chooses the epochs, with the other fifth attached as queries are.
StoredMember FitDrhgnn(const std::string& name, const Examples& examples, int classes, int epochs,
                       const FitContext& context);

// The latest check whose accuracy on `proteins` proteins is within one standard error of the best.
// Accuracy levels off long before the rare classes are learnt, so the best check alone is noise.
int ChooseCheck(std::span<const double> accuracies, int proteins);

}  // namespace bilayer
