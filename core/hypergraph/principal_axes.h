// Finds the few directions along which a set of points varies most.

#pragma once

#include <cstdint>
#include <vector>

#include "core/hypergraph/packed_points.h"

namespace bilayer {

// `count` rows of `points.dimensions` values. They are at right angles to within their rounding,
// and nearly span the first `count` principal components about the origin. If the points have
// fewer, the other rows may be zeros. `count` is at most 1,000 and the number of points.
std::vector<int8_t> PrincipalAxes(const Points& points, size_t count);

}  // namespace bilayer
