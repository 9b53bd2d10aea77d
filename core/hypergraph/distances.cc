#include "core/hypergraph/distances.h"

#include <algorithm>
#include <array>

// clang-format off
#define HWY_TARGET_INCLUDE "core/hypergraph/distances.cc"
#include "hwy/foreach_target.h"
#include "hwy/highway.h"
// clang-format on

#ifndef BILAYER_DISTANCES_CONSTANTS
#define BILAYER_DISTANCES_CONSTANTS
namespace bilayer {
constexpr size_t kPanel = 32;  // Points.
constexpr size_t kBlock = 4;   // Queries.
}  // namespace bilayer
#endif

HWY_BEFORE_NAMESPACE();
namespace bilayer::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

// The dot products of a block of queries, each `quads` words of four unsigned bytes, with a panel.
void BlockDots(const uint32_t* queries, const int8_t* panel, size_t quads, int32_t* dots) {
#if HWY_TARGET == HWY_SCALAR
  std::fill_n(dots, kBlock * kPanel, 0);
  const auto* bytes = reinterpret_cast<const uint8_t*>(queries);
  for (size_t i = 0; i < kBlock * kPanel; ++i) {
    for (size_t d = 0; d < 4 * quads; ++d) {
      dots[i] +=
          bytes[i / kPanel * 4 * quads + d] * panel[(d / 4 * kPanel + i % kPanel) * 4 + d % 4];
    }
  }
#else
  const hn::CappedTag<int32_t, kPanel / 2> sums;
  const hn::RebindToUnsigned<decltype(sums)> words;
  const hn::Repartition<int8_t, decltype(sums)> points;
  const hn::Repartition<uint8_t, decltype(sums)> bytes;
  const size_t lanes = hn::Lanes(sums);
  for (size_t first = 0; first < kPanel; first += 2 * lanes) {
    // Eight independent sums keep the multipliers busy.
    auto a0 = hn::Zero(sums), a1 = a0, a2 = a0, a3 = a0, b0 = a0, b1 = a0, b2 = a0, b3 = a0;
    for (size_t quad = 0; quad < quads; ++quad) {
      const auto left = hn::Load(points, panel + 4 * (quad * kPanel + first));
      const auto right = hn::Load(points, panel + 4 * (quad * kPanel + first + lanes));
      const auto add = [&](size_t query, auto& a, auto& b) HWY_ATTR {
        const auto q = hn::BitCast(bytes, hn::Set(words, queries[query * quads + quad]));
        a = hn::SumOfMulQuadAccumulate(sums, q, left, a);
        b = hn::SumOfMulQuadAccumulate(sums, q, right, b);
      };
      add(0, a0, b0);
      add(1, a1, b1);
      add(2, a2, b2);
      add(3, a3, b3);
    }
    const auto store = [&](size_t query, auto a, auto b) HWY_ATTR {
      hn::StoreU(a, sums, dots + query * kPanel + first);
      hn::StoreU(b, sums, dots + query * kPanel + first + lanes);
    };
    store(0, a0, b0);
    store(1, a1, b1);
    store(2, a2, b2);
    store(3, a3, b3);
  }
#endif
}

}  // namespace bilayer::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace bilayer {

HWY_EXPORT(BlockDots);

PackedPoints::PackedPoints(std::span<const int8_t* const> points, int dimensions)
    : size_(points.size()),
      dimensions_(dimensions),
      quads_(hwy::DivCeil(dimensions_, size_t{4})),
      panels_(hwy::RoundUpTo(size_, kPanel) * quads_ * 4),
      offsets_(size_) {
  for (size_t p = 0; p < size_; ++p) {
    int8_t* const first = &panels_[4 * (p / kPanel * kPanel * quads_ + p % kPanel)];
    const int8_t* const point = points[p];
    int32_t offset = 0;
    for (int d = 0; d < dimensions; ++d) {
      first[d / 4 * kPanel * 4 + d % 4] = point[d];
      offset += point[d] * (point[d] + 256);
    }
    offsets_[p] = offset;
  }
}

void PackedPoints::SquaredDistances(std::span<const int8_t* const> queries, int32_t* out) const {
  const size_t dimensions = dimensions_;
  std::vector<uint32_t> raised(hwy::RoundUpTo(queries.size(), kBlock) * quads_);
  std::vector<int32_t> norms(queries.size());
  for (size_t q = 0; q < queries.size(); ++q) {
    auto* const bytes = reinterpret_cast<uint8_t*>(&raised[q * quads_]);
    const int8_t* const query = queries[q];
    int32_t norm = 0;
    for (size_t d = 0; d < dimensions; ++d) {
      bytes[d] = static_cast<uint8_t>(query[d] + 128);
      norm += query[d] * query[d];
    }
    norms[q] = norm;
  }

  const auto block_dots = HWY_DYNAMIC_POINTER(BlockDots);
  std::array<int32_t, kBlock * kPanel> dots{};
  for (size_t point = 0; point < size_; point += kPanel) {
    const size_t count = std::min(kPanel, size_ - point);
    for (size_t block = 0; block < queries.size(); block += kBlock) {
      block_dots(&raised[block * quads_], &panels_[point * quads_ * 4], quads_, dots.data());
      for (size_t q = block; q < std::min(block + kBlock, queries.size()); ++q) {
        for (size_t i = 0; i < count; ++i) {
          out[q * size_ + point + i] =
              norms[q] + offsets_[point + i] - 2 * dots[(q - block) * kPanel + i];
        }
      }
    }
  }
}

}  // namespace bilayer
#endif
