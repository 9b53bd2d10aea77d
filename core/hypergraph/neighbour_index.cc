#include "core/hypergraph/neighbour_index.h"

#include <algorithm>

#include "hwy/base.h"

namespace bilayer {
namespace {

// How many principal components screen a descriptor, or 0 to measure every reference. The other
// three are narrow and spread their variance, so a shortlist's rows take as long to fetch.
size_t Components(const Descriptor& descriptor, size_t references) {
  constexpr size_t kFewestToScreen = 1000;
  if (references < kFewestToScreen) return 0;
  return descriptor.name == kDwt.name ? 160 : descriptor.name == kPsePssm.name ? 48 : 0;
}

}  // namespace

Points PointsOf(std::span<const Codes> codes, int offset, int size) {
  return {codes.empty() ? nullptr : &codes[0][offset], codes.size(), static_cast<size_t>(size),
          sizeof(Codes)};
}

NeighbourIndex::NeighbourIndex(std::span<const Codes> references,
                               std::vector<Descriptor> descriptors, Search search)
    : size_(references.size()), descriptors_(std::move(descriptors)) {
  for (const Descriptor& descriptor : descriptors_) {
    const Points points = PointsOf(references, descriptor.offset, descriptor.size);
    const size_t components = search == Search::kScreened ? Components(descriptor, size_) : 0;
    if (components == 0) {
      spaces_.emplace_back(PackedPoints(points, Measure::kSquaredDistance));
    } else {
      spaces_.emplace_back(Screened{Sketches(points, components), PointRows(points)});
    }
  }
}

std::vector<Placement> NeighbourIndex::Place(std::span<const Codes> queries, int k,
                                             std::span<const int32_t> radii) const {
  // Enough queries to repay reading the references, and few enough for their distances to stay in
  // the cache.
  constexpr size_t kMostAtOnce = 72;
  std::vector<Placement> placements(queries.size());
  if (queries.empty()) return placements;
  for (Placement& placement : placements) {
    placement.nearest.reserve(k * descriptors_.size());
    placement.joined.reserve(descriptors_.size() * k * 3);
  }
  const size_t width = hwy::RoundUpTo(size_, PackedPoints::kPanel);
  const size_t at_once = hwy::DivCeil(queries.size(), hwy::DivCeil(queries.size(), kMostAtOnce));
  LargeArray<int32_t> distances(at_once * width);
  Shortlist shortlist(width, k);
  for (size_t d = 0; d < descriptors_.size(); ++d) {
    if (!radii.empty()) shortlist.SetRadii(radii.subspan(d * size_, size_));
    const Points points = PointsOf(queries, descriptors_[d].offset, descriptors_[d].size);
    const auto* const screened = std::get_if<Screened>(&spaces_[d]);
    for (size_t q = 0; q < queries.size(); ++q) {
      if (q % at_once == 0) {
        const Points some = points.Some(q, std::min(at_once, queries.size() - q));
        screened != nullptr ? screened->sketches.Estimate(some, &distances[0])
                            : std::get<PackedPoints>(spaces_[d]).Compare(some, &distances[0]);
      }
      int32_t* const row = &distances[q % at_once * width];
      screened != nullptr ? shortlist.FromEstimates(row, screened->rows, points[q])
                          : shortlist.FromDistances(row);
      shortlist.AddNearest(placements[q].nearest);
      shortlist.AddJoined(static_cast<int32_t>(d * size_), placements[q].joined);
    }
  }
  return placements;
}

}  // namespace bilayer
