// The scalar target has no vectors of bytes, and those in arrays must have a known size.
#define HWY_DISABLED_TARGETS (HWY_SCALAR | HWY_ALL_SVE | HWY_RVV)

// With this pass, GCC copies each sum twice in every step of the inner loop.
#if defined(__GNUC__) && !defined(__clang__)
#pragma GCC optimize("no-tree-pre")
#endif

#include "core/hypergraph/packed_points.h"

#include <algorithm>

#include "hwy/cache_control.h"

// clang-format off
#define HWY_TARGET_INCLUDE "core/hypergraph/packed_points.cc"
#include "hwy/foreach_target.h"
#include "hwy/highway.h"
// clang-format on

HWY_BEFORE_NAMESPACE();
namespace bilayer::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

constexpr size_t kPanel = PackedPoints::kPanel;
constexpr hn::CappedTag<int32_t, 16> kSums;
constexpr size_t kLanes = hn::MaxLanes(kSums);
// So many queries, by so many vectors of points, have their sums in registers.
constexpr size_t kBlock = 6, kVectors = 2;

// A block of queries against a panel.
struct Tile {
  size_t quads;
  // A value is the dot product times `factor`, plus its query's and its point's offset.
  int32_t factor;
  size_t out_step;
  // Meanwhile `ahead_step` bytes are fetched from `ahead` for each quad.
  size_t ahead_step;
  const int8_t* ahead;
  const int8_t* panel;
  const int32_t* point_offsets;
};

// Each of `queries` is `quads` words of four unsigned bytes.
template <size_t kQueries>
HWY_NOINLINE void Multiply(const Tile& tile, const uint32_t* queries, const int32_t* query_offsets,
                           int32_t* out) {
  const hn::RebindToUnsigned<decltype(kSums)> words;
  const hn::Repartition<int8_t, decltype(kSums)> signed_bytes;
  const hn::Repartition<uint8_t, decltype(kSums)> bytes;
  const auto [quads, factor, out_step, ahead_step, ahead, panel, point_offsets] = tile;
  for (size_t first = 0; first < kPanel; first += kVectors * kLanes) {
    hn::Vec<decltype(kSums)> sums[kQueries * kVectors];
    HWY_UNROLL(32)
    for (auto& sum : sums) sum = hn::Zero(kSums);
    for (size_t quad = 0; quad < quads; ++quad) {
      hwy::Prefetch(ahead + quad * ahead_step);
      hn::Vec<decltype(signed_bytes)> points[kVectors];
      HWY_UNROLL(4)
      for (size_t v = 0; v < kVectors; ++v)
        points[v] = hn::Load(signed_bytes, panel + 4 * (quad * kPanel + first + v * kLanes));
      HWY_UNROLL(32)
      for (size_t n = 0; n < kQueries * kVectors; ++n) {
        const auto query = hn::BitCast(bytes, hn::Set(words, queries[n / kVectors * quads + quad]));
        sums[n] = hn::SumOfMulQuadAccumulate(kSums, query, points[n % kVectors], sums[n]);
      }
    }
    HWY_UNROLL(32)
    for (size_t n = 0; n < kQueries * kVectors; ++n) {
      const size_t point = first + n % kVectors * kLanes;
      const auto offset = hn::Add(hn::LoadU(kSums, point_offsets + point),
                                  hn::Set(kSums, query_offsets[n / kVectors]));
      hn::StoreU(hn::MulAdd(sums[n], hn::Set(kSums, factor), offset), kSums,
                 out + n / kVectors * out_step + point);
    }
  }
}

int32_t RaiseKernel(std::span<const int8_t> query, uint8_t* raised) {
  const hn::Repartition<int8_t, decltype(kSums)> signed_bytes;
  const hn::RebindToUnsigned<decltype(signed_bytes)> bytes;
  auto squares = hn::Zero(kSums);
  for (size_t d = 0; d < query.size(); d += hn::Lanes(bytes)) {
    const size_t count = std::min(query.size() - d, hn::Lanes(bytes));
    const auto values = hn::LoadN(signed_bytes, &query[d], count);
    hn::StoreN(hn::Xor(hn::BitCast(bytes, values), hn::Set(bytes, 128)), bytes, raised + d, count);
    squares = hn::SumOfMulQuadAccumulate(kSums, values, values, squares);
  }
  return hn::ReduceSum(kSums, squares);
}

void CompareKernel(const Points& queries, Measure measure, const int8_t* panels,
                   std::span<const int32_t> offsets, int32_t* out) {
  static constexpr std::array kMultiply = {Multiply<1>, Multiply<2>, Multiply<3>,
                                           Multiply<4>, Multiply<5>, Multiply<kBlock>};
  if (queries.count == 0) return;
  const size_t quads = hwy::DivCeil(queries.dimensions, size_t{4}), width = offsets.size();
  const size_t blocks = hwy::DivCeil(queries.count, kBlock), panel_bytes = 4 * kPanel * quads;
  LargeArray<uint32_t> raised(queries.count * quads);
  std::vector<int32_t> norms(queries.count);
  for (size_t q = 0; q < queries.count; ++q) {
    for (size_t d = 0; d < queries.dimensions; d += 64)
      hwy::Prefetch(queries[std::min(q + 4, queries.count - 1)] + d);
    raised[(q + 1) * quads - 1] = 0;
    const int32_t norm = RaiseKernel({queries[q], queries.dimensions},
                                     reinterpret_cast<uint8_t*>(&raised[q * quads]));
    if (measure == Measure::kSquaredDistance) norms[q] = norm;
  }

  // Blocks are as equal as can be, since a small one leaves the multipliers waiting.
  const size_t least = queries.count / blocks, larger = queries.count % blocks;
  Tile tile{quads, measure == Measure::kDot ? 1 : -2, width, hwy::DivCeil(4 * kPanel, blocks)};
  for (size_t point = 0; point < width; point += kPanel, panels += panel_bytes) {
    tile.panel = panels;
    tile.point_offsets = &offsets[point];
    // Each block fetches its share of the next panel.
    tile.ahead = point + 2 * kPanel < width ? panels + panel_bytes : panels;
    for (size_t block = 0, q = 0; block < blocks; ++block, tile.ahead += tile.ahead_step * quads) {
      const size_t count = least + static_cast<size_t>(block < larger);
      kMultiply[count - 1](tile, &raised[q * quads], &norms[q], out + q * width + point);
      q += count;
    }
  }
}

}  // namespace
}  // namespace bilayer::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace bilayer {

HWY_EXPORT(CompareKernel);
HWY_EXPORT(RaiseKernel);

int32_t Raise(std::span<const int8_t> query, uint8_t* raised) {
  return HWY_DYNAMIC_DISPATCH(RaiseKernel)(query, raised);
}

int32_t OffsetOf(std::span<const int8_t> point, Measure measure) {
  int32_t sum = 0, norm = 0;
  for (const int16_t value : point) {
    sum += value;
    norm += value * value;
  }
  return measure == Measure::kDot ? -128 * sum : norm + 256 * sum;
}

PackedPoints::PackedPoints(const Points& points, Measure measure)
    : measure_(measure),
      offsets_(hwy::RoundUpTo(points.count, kPanel), kFar),
      panels_(width() * hwy::RoundUpTo(points.dimensions, size_t{4})) {
  std::vector<int8_t> point(hwy::RoundUpTo(points.dimensions, size_t{4}));
  for (size_t p = 0; p < width(); ++p) {
    if (p == points.count) std::ranges::fill(point, 0);
    if (p < points.count) std::copy_n(points[p], points.dimensions, point.begin());
    int8_t* const first = &panels_[p / kPanel * kPanel * point.size() + p % kPanel * 4];
    for (size_t d = 0; d < point.size(); d += 4) std::copy_n(&point[d], 4, first + d * kPanel);
    if (p < points.count) offsets_[p] = OffsetOf(point, measure);
  }
}

void PackedPoints::Compare(const Points& queries, int32_t* out) const {
  HWY_DYNAMIC_DISPATCH(CompareKernel)(queries, measure_, &panels_[0], offsets_, out);
}

}  // namespace bilayer
#endif
