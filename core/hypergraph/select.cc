#include "core/hypergraph/select.h"

#include <algorithm>

#include "absl/container/fixed_array.h"
#include "core/hypergraph/packed_points.h"

// clang-format off
#define HWY_TARGET_INCLUDE "core/hypergraph/select.cc"
#include "hwy/foreach_target.h"
#include "hwy/highway.h"
// clang-format on

HWY_BEFORE_NAMESPACE();
namespace bilayer::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;
constexpr hn::CappedTag<int32_t, 16> kTag;

// The K-th least of the minima of many more than K groups. No branch depends on a distance.
int32_t BoundKernel(std::span<const int32_t> distances, int k) {
  const size_t lanes = hn::Lanes(kTag), size = distances.size();
  const size_t groups = std::min(size, hwy::RoundUpTo(size_t{3} * k, PackedPoints::kPanel));
  absl::FixedArray<int32_t> minima(groups);
  for (size_t group = 0; group < groups; group += 2 * lanes) {
    auto left = hn::Set(kTag, hwy::LimitsMax<int32_t>()), right = left;
    for (size_t i = group; i < size; i += groups) {
      left = hn::Min(left, hn::LoadU(kTag, &distances[i]));
      right = hn::Min(right, hn::LoadU(kTag, &distances[i + lanes]));
    }
    hn::StoreU(left, kTag, &minima[group]);
    hn::StoreU(right, kTag, &minima[group + lanes]);
  }
  auto bound = hn::Zero(kTag);
  for (size_t group = 0; group < groups; group += lanes) {
    const auto some = hn::LoadU(kTag, &minima[group]);
    auto rank = hn::Zero(kTag);
    for (const int32_t other : minima)
      rank = hn::Sub(rank, hn::VecFromMask(kTag, hn::Lt(hn::Set(kTag, other), some)));
    bound = hn::Max(bound, hn::IfThenElseZero(hn::Lt(rank, hn::Set(kTag, k)), some));
  }
  return hn::ReduceMax(kTag, bound);
}

size_t WithinKernel(std::span<const int32_t> distances, int32_t bound, const int32_t* radii,
                    int32_t* indices) {
  const auto beyond = hn::Set(kTag, bound + 1),
             step = hn::Set(kTag, static_cast<int32_t>(hn::Lanes(kTag)));
  auto index = hn::Iota(kTag, 0);
  size_t count = 0;
  for (size_t i = 0; i < distances.size(); i += hn::Lanes(kTag), index = hn::Add(index, step)) {
    const auto within =
        hn::Lt(hn::LoadU(kTag, &distances[i]), hn::Max(beyond, hn::LoadU(kTag, radii + i)));
    hn::StoreU(hn::Compress(index, within), kTag, indices + count);
    count += hn::CountTrue(kTag, within);
  }
  return count;
}

}  // namespace bilayer::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace bilayer {

HWY_EXPORT(BoundKernel);
HWY_EXPORT(WithinKernel);

int32_t BoundOnNearest(std::span<const int32_t> distances, int k) {
  return HWY_DYNAMIC_DISPATCH(BoundKernel)(distances, k);
}

size_t SelectWithin(std::span<const int32_t> distances, int32_t bound, const int32_t* radii,
                    int32_t* indices) {
  return HWY_DYNAMIC_DISPATCH(WithinKernel)(distances, bound, radii, indices);
}

}  // namespace bilayer
#endif
