// Nearest-neighbour search among the reference proteins, in each descriptor's own space.
//
// Features are int8, so squared distances are exact integers. Ties go to the lower index, and a
// query's neighbours do not depend on its batch. The search runs on the CPU whatever device the
// network is on.

#pragma once

#include <cstdint>
#include <span>
#include <variant>
#include <vector>

#include "core/features/scaler.h"
#include "core/hypergraph/shortlist.h"
#include "core/hypergraph/sketches.h"

namespace bilayer {

// Where a query falls among the references.
struct Placement {
  std::vector<Neighbour> nearest;  // K for each descriptor in turn, nearest first.
  // The radii that it is strictly within, each by its place among them all.
  std::vector<int32_t> joined;
  bool operator==(const Placement&) const = default;
};

// The part of each of `codes` that starts at `offset`.
Points PointsOf(std::span<const Codes> codes, int offset = 0, int size = kNumFeatures);

enum class Search : uint8_t {
  kExhaustive,
  // Where it saves time, only the references that Sketches cannot rule out are measured.
  kScreened,
};

// Immutable and thread-safe. Memory is linear in the number of references.
class NeighbourIndex {
 public:
  NeighbourIndex(std::span<const Codes> references, std::vector<Descriptor> descriptors,
                 Search search);

  const std::vector<Descriptor>& descriptors() const { return descriptors_; }

  // `k` is at most the number of references. `radii` holds a squared distance for each descriptor
  // and reference, in that order; if it is empty, nothing is joined.
  std::vector<Placement> Place(std::span<const Codes> queries, int k,
                               std::span<const int32_t> radii) const;

 private:
  struct Screened {
    Sketches sketches;
    PointRows rows;
  };

  size_t size_;
  std::vector<Descriptor> descriptors_;
  std::vector<std::variant<PackedPoints, Screened>> spaces_;  // One for each descriptor.
};

}  // namespace bilayer
