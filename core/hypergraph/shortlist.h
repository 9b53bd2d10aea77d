// The few references that may matter to one query in one descriptor, with their exact distances.

#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "core/hypergraph/point_rows.h"

namespace bilayer {

struct Neighbour {
  int32_t distance;  // Squared.
  int32_t index;     // Among the references.
  auto operator<=>(const Neighbour&) const = default;
};

// It is filled again for each query, from a row of `width` values as PackedPoints writes them.
// Not thread-safe.
class Shortlist {
 public:
  // `k` is at most the number of references. Their radii start as zeros.
  Shortlist(size_t width, int k);

  void SetRadii(std::span<const int32_t> radii);

  void FromDistances(const int32_t* distances);
  // Measures the references whose estimates are among the least or within their radii, and then
  // any whose estimates are still below the K-th distance. It writes over `estimates`.
  void FromEstimates(int32_t* estimates, const PointRows& references, const int8_t* query);

  // Appends the K nearest, nearest first.
  void AddNearest(std::vector<Neighbour>& nearest);
  // Appends `first` plus the index of each that is strictly within its radius.
  void AddJoined(int32_t first, std::vector<int32_t>& joined) const;

 private:
  const size_t width_;
  const int k_;
  std::vector<int32_t> radii_;
  size_t count_ = 0;
  int32_t bound_ = 0;  // At least K of the distances are no greater.
  LargeArray<int32_t> indices_, distances_;
  LargeArray<uint64_t> keys_;  // Room for sorting.
};

}  // namespace bilayer
