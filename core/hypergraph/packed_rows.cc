#include "core/hypergraph/packed_rows.h"

#include <algorithm>

#include "hwy/cache_control.h"

// clang-format off
#define HWY_TARGET_INCLUDE "core/hypergraph/packed_rows.cc"
#include "hwy/foreach_target.h"
#include "hwy/highway.h"
// clang-format on

HWY_BEFORE_NAMESPACE();
namespace bilayer::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;
constexpr hn::CappedTag<float, 16> kTag;
constexpr hn::Rebind<int8_t, decltype(kTag)> kPacked;
constexpr hn::RebindToSigned<decltype(kTag)> kIntegers;

// Returns the step, which is not a number if a value is not.
float PackKernel(const float* values, size_t width, int8_t* packed) {
  auto most = hn::Zero(kTag), zeros = most;
  for (size_t i = 0; i < width; i += hn::Lanes(kTag)) {
    const auto some = hn::LoadN(kTag, values + i, width - i);
    most = hn::Max(most, hn::Abs(some));
    zeros = hn::Add(zeros, hn::Sub(some, some));
  }
  const float step = std::max(hn::ReduceMax(kTag, most), 1e-20F) / hwy::LimitsMax<int8_t>();
  for (size_t i = 0; i < width; i += hn::Lanes(kTag)) {
    const auto steps = hn::Mul(hn::LoadN(kTag, values + i, width - i), hn::Set(kTag, 1 / step));
    hn::StoreN(hn::DemoteTo(kPacked, hn::NearestInt(steps)), kPacked, packed + i, width - i);
  }
  return step + hn::ReduceSum(kTag, zeros);
}

void SumKernel(const int8_t* table, const float* steps, size_t width, std::span<const int64_t> rows,
               std::span<const int64_t> starts, const float* weights, float* HWY_RESTRICT out) {
  constexpr size_t kAhead = 16;  // Rows.
  constexpr size_t kTogether = 4, kLine = 64;
  // In a loop of their own, the steps' cache misses overlap.
  std::vector<float> row_scales(rows.size());
  for (size_t r = 0; r < rows.size(); ++r) row_scales[r] = weights[r] * steps[rows[r]];
  std::fill_n(out, starts.size() * width, 0.0F);
  for (size_t run = 0; run < starts.size(); ++run, out += width) {
    const size_t end = run + 1 < starts.size() ? starts[run + 1] : rows.size();
    for (size_t first = starts[run]; first < end; first += kTogether) {
      const int8_t *from[kTogether], *ahead[kTogether];
      float scales[kTogether];
      for (size_t i = 0, r = first; i < kTogether; ++i, ++r) {
        from[i] = table + rows[std::min(r, end - 1)] * width;
        scales[i] = r < end ? row_scales[r] : 0;
        ahead[i] = table + rows[std::min(r + kAhead, rows.size() - 1)] * width;
      }
      size_t at = 0;
      for (; at + kLine <= width; at += kLine) {
        for (const int8_t* row : ahead) hwy::Prefetch(row + at);
        for (size_t lane = at; lane < at + kLine; lane += hn::Lanes(kTag)) {
          auto sum = hn::LoadU(kTag, out + lane);
          for (size_t i = 0; i < kTogether; ++i) {
            const auto values = hn::PromoteTo(kIntegers, hn::LoadU(kPacked, from[i] + lane));
            sum = hn::MulAdd(hn::ConvertTo(kTag, values), hn::Set(kTag, scales[i]), sum);
          }
          hn::StoreU(sum, kTag, out + lane);
        }
      }
      for (; at < width; ++at) {
        for (size_t i = 0; i < kTogether; ++i)
          out[at] += scales[i] * static_cast<float>(from[i][at]);
      }
    }
  }
}

}  // namespace
}  // namespace bilayer::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace bilayer {

HWY_EXPORT(PackKernel);
HWY_EXPORT(SumKernel);

PackedRows::PackedRows(size_t rows, size_t width)
    : width_(width), values_(rows * width), steps_(rows) {}

void PackedRows::Set(size_t row, const float* values) {
  steps_[row] = HWY_DYNAMIC_DISPATCH(PackKernel)(values, width_, &values_[row * width_]);
}

void PackedRows::Sum(std::span<const int64_t> rows, std::span<const int64_t> starts,
                     const float* weights, float* out) const {
  HWY_DYNAMIC_DISPATCH(SumKernel)(&values_[0], steps_.data(), width_, rows, starts, weights, out);
}

}  // namespace bilayer
#endif
