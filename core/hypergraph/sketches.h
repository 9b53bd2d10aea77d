// Estimates squared distances from a few principal components, so that only the points that may be
// near a query need be measured.
//
// With s the squared distance along the components, and a and b the lengths of what they leave of
// two points, the squared distance is at least s + (a - b)^2, and at most 4ab more. Those
// remainders are all but unrelated unless the points are close, so the estimate adds the lesser
// of 1.2 ab and 0.3 s. It is then seldom above the distance, and by too little to hide any but the
// rare neighbour that docs/performance.md counts.

#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "core/hypergraph/packed_points.h"

namespace bilayer {

// Immutable and thread-safe. An estimate depends on no other query.
class Sketches {
 public:
  // `components` is at most the number of the points, and of their dimensions.
  Sketches(const Points& points, size_t components);

  size_t width() const { return coordinates_->width(); }

  // As PackedPoints::Compare(), for squared distances.
  void Estimate(const Points& queries, int32_t* out) const;

 private:
  struct Projection {
    std::vector<float> coordinates;  // A row for each point.
    std::vector<float> remainders;
  };

  Sketches(const Points& points, const std::vector<int8_t>& axes);
  Projection Project(const Points& points) const;
  std::vector<int8_t> InSteps(const Projection& projection) const;

  PackedPoints axes_;
  std::vector<float> axis_scales_;  // They make each axis 1 long.
  float step_ = 1;
  std::unique_ptr<const PackedPoints> coordinates_;  // In steps.
  std::vector<float> remainders_;
};

}  // namespace bilayer
