// Exact squared Euclidean distances from an int8 query to a few chosen points.

#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "core/hypergraph/packed_points.h"

namespace bilayer {

// A copy of the points, each in cache lines of its own. Immutable and thread-safe.
class PointRows {
 public:
  explicit PointRows(const Points& points);

  // Writes a distance for each of `chosen`.
  void SquaredDistances(const int8_t* query, std::span<const int32_t> chosen, int32_t* out) const;

 private:
  size_t dimensions_, stride_;
  LargeArray<int8_t> rows_;
  std::vector<int32_t> offsets_;
};

}  // namespace bilayer
