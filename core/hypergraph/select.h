// Picks the few references that matter to a query out of its distances to them all.
//
// The distances come as a row from PackedPoints, so their number is a multiple of its panel.

#pragma once

#include <cstdint>
#include <span>

namespace bilayer {

// No less than the K-th least distance, and seldom more than the next few.
int32_t BoundOnNearest(std::span<const int32_t> distances, int k);

// Lists in `indices` the distances that are at most `bound` or below their radius, in order, and
// returns their number.
size_t SelectWithin(std::span<const int32_t> distances, int32_t bound, const int32_t* radii,
                    int32_t* indices);

}  // namespace bilayer
