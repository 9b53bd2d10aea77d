// A mask must have a known number of bits.
#define HWY_DISABLED_TARGETS (HWY_ALL_SVE | HWY_RVV)

#include "core/hypergraph/select.h"

#include <algorithm>
#include <bit>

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
  constexpr size_t kPanel = PackedPoints::kPanel;
  const auto beyond = hn::Set(kTag, bound + 1);
  const auto panel_bits = [&](size_t first) HWY_ATTR {
    uint64_t bits = 0;
    for (size_t i = 0; i < kPanel; i += hn::MaxLanes(kTag)) {
      const auto limit = hn::Max(beyond, hn::LoadU(kTag, radii + first + i));
      bits |= hn::BitsFromMask(kTag, hn::Lt(hn::LoadU(kTag, &distances[first + i]), limit)) << i;
    }
    return bits;
  };
  // A bit for each distance of two panels. Most have none, and neither loop branches on that.
  struct Word {
    uint64_t bits;
    size_t first;
  };
  absl::FixedArray<Word, 128> words(hwy::DivCeil(distances.size(), 2 * kPanel));
  Word* end = words.data();
  for (size_t i = 0; i < distances.size(); i += 2 * kPanel) {
    const uint64_t bits =
        panel_bits(i) | (i + kPanel < distances.size() ? panel_bits(i + kPanel) << kPanel : 0);
    *end = {bits, i};
    end += static_cast<int>(bits != 0);
  }
  size_t count = 0;
  for (Word* word = words.data(); word < end; word += static_cast<int>(word->bits == 0)) {
    indices[count++] = static_cast<int32_t>(word->first + std::countr_zero(word->bits));
    word->bits &= word->bits - 1;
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
