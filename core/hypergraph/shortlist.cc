#include "core/hypergraph/shortlist.h"

#include <algorithm>

#include "core/hypergraph/select.h"
#include "hwy/base.h"

namespace bilayer {

Shortlist::Shortlist(size_t width, int k)
    : width_(width), k_(k), radii_(width), indices_(width), distances_(width), keys_(width) {}

void Shortlist::SetRadii(std::span<const int32_t> radii) {
  std::ranges::copy(radii, radii_.begin());
}

void Shortlist::FromDistances(const int32_t* distances) {
  bound_ = BoundOnNearest({distances, width_}, k_);
  count_ = SelectWithin({distances, width_}, bound_, radii_.data(), &indices_[0]);
  for (size_t i = 0; i < count_; ++i) distances_[i] = distances[indices_[i]];
}

void Shortlist::FromEstimates(int32_t* estimates, const PointRows& references,
                              const int8_t* query) {
  const auto measure = [&](int32_t bound) {
    const std::span<const int32_t> more(
        &indices_[count_],
        SelectWithin({estimates, width_}, bound, radii_.data(), &indices_[count_]));
    references.SquaredDistances(query, more, &distances_[count_]);
    for (const int32_t index : more) estimates[index] = hwy::LimitsMax<int32_t>();
    count_ += more.size();
    const std::span<int32_t> padded(&distances_[0], hwy::RoundUpTo(count_, PackedPoints::kPanel));
    std::ranges::fill(padded.subspan(count_), PackedPoints::kFar);
    bound_ = BoundOnNearest(padded, k_);
  };
  count_ = 0;
  const int32_t first = BoundOnNearest({estimates, width_}, k_);
  measure(first);
  if (bound_ > first) measure(bound_);
}

// Neither of these branches on a distance, which could not be predicted.

void Shortlist::AddNearest(std::vector<Neighbour>& nearest) {
  size_t count = 0;
  for (size_t i = 0; i < count_; ++i) {
    keys_[count] = static_cast<uint64_t>(distances_[i]) << 32 | static_cast<uint32_t>(indices_[i]);
    count += static_cast<size_t>(distances_[i] <= bound_);
  }
  const std::span<uint64_t> keys(&keys_[0], count);
  std::ranges::sort(keys);
  for (const uint64_t key : keys.first(k_))
    nearest.push_back({static_cast<int32_t>(key >> 32), static_cast<int32_t>(key)});
}

void Shortlist::AddJoined(int32_t first, std::vector<int32_t>& joined) const {
  size_t count = joined.size();
  joined.resize(count + count_);
  for (size_t i = 0; i < count_; ++i) {
    joined[count] = first + indices_[i];
    count += static_cast<size_t>(distances_[i] < radii_[indices_[i]]);
  }
  joined.resize(count);
}

}  // namespace bilayer
