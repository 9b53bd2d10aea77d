// Exact dot products and squared Euclidean distances between int8 points, on every vector target.
//
// LibTorch's int8 matrix product is not used: on AVX2 its sums saturate and give other neighbours.

#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "core/hypergraph/large_array.h"

namespace bilayer {

// Points in memory, each `stride` bytes after the last.
struct Points {
  static constexpr size_t kMostDimensions = 4096;  // So that no sum overflows.

  const int8_t* operator[](size_t index) const { return first + index * stride; }
  Points Some(size_t start, size_t some) const {
    return {(*this)[start], some, dimensions, stride};
  }

  const int8_t* first;
  size_t count;
  size_t dimensions;
  size_t stride = dimensions;
};

enum class Measure : uint8_t { kDot, kSquaredDistance };

// Writes the query's values plus 128, to suit instructions that multiply unsigned by signed bytes.
// Returns |q|^2.
int32_t Raise(std::span<const int8_t> query, uint8_t* raised);
// What a point adds to every value: |p|^2 for a distance, and a term that makes up for the raising.
int32_t OffsetOf(std::span<const int8_t> point, Measure measure);

// A copy of the points, laid out for dot-product instructions. Immutable and thread-safe.
class PackedPoints {
 public:
  static constexpr size_t kPanel = 32;  // Points.
  static constexpr int32_t kFar = 1 << 30;

  PackedPoints(const Points& points, Measure measure);

  // The number of points, rounded up to whole panels with ones that are at least kFar from all.
  size_t width() const { return offsets_.size(); }

  // Writes a row of width() values for each query.
  void Compare(const Points& queries, int32_t* out) const;

 private:
  Measure measure_;
  std::vector<int32_t> offsets_;
  // By panel, then quad of four dimensions, then point, then the quad's four values.
  LargeArray<int8_t> panels_;
};

}  // namespace bilayer
