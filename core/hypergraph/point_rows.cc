// The scalar target has no vectors of bytes.
#define HWY_DISABLED_TARGETS HWY_SCALAR

#include "core/hypergraph/point_rows.h"

#include <algorithm>

#include "hwy/cache_control.h"

// clang-format off
#define HWY_TARGET_INCLUDE "core/hypergraph/point_rows.cc"
#include "hwy/foreach_target.h"
#include "hwy/highway.h"
// clang-format on

HWY_BEFORE_NAMESPACE();
namespace bilayer::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;
constexpr size_t kLine = 64;

void ChosenKernel(std::span<const int8_t> query, const int8_t* rows, size_t stride,
                  const int32_t* offsets, std::span<const int32_t> chosen, int32_t* out) {
  const hn::CappedTag<int32_t, 16> sums;
  const hn::Repartition<int8_t, decltype(sums)> points;
  const hn::Repartition<uint8_t, decltype(sums)> bytes;
  HWY_ALIGN uint8_t raised[Points::kMostDimensions];
  std::fill_n(raised + stride - kLine, kLine, 0);
  const auto row = [&](size_t i) { return rows + chosen[std::min(i, chosen.size() - 1)] * stride; };
  constexpr size_t kAhead = 8;  // Rows.
  const int32_t norm = Raise(query, raised);
  for (size_t i = 0; i < chosen.size(); i += 2) {
    const int8_t *const a = row(i), *const b = row(i + 1);
    const int8_t *const next_a = row(i + kAhead), *const next_b = row(i + kAhead + 1);
    auto a_dots = hn::Zero(sums), b_dots = a_dots;
    for (size_t d = 0; d < stride; d += hn::Lanes(bytes)) {
      hwy::Prefetch(next_a + d);
      hwy::Prefetch(next_b + d);
      const auto q = hn::Load(bytes, raised + d);
      a_dots = hn::SumOfMulQuadAccumulate(sums, q, hn::Load(points, a + d), a_dots);
      b_dots = hn::SumOfMulQuadAccumulate(sums, q, hn::Load(points, b + d), b_dots);
    }
    out[i] = norm + offsets[chosen[i]] - 2 * hn::ReduceSum(sums, a_dots);
    if (i + 1 < chosen.size())
      out[i + 1] = norm + offsets[chosen[i + 1]] - 2 * hn::ReduceSum(sums, b_dots);
  }
}

}  // namespace
}  // namespace bilayer::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace bilayer {

HWY_EXPORT(ChosenKernel);

PointRows::PointRows(const Points& points)
    : dimensions_(points.dimensions),
      stride_(hwy::RoundUpTo(dimensions_, HWY_NAMESPACE::kLine)),
      rows_(points.count * stride_) {
  for (size_t p = 0; p < points.count; ++p) {
    std::fill(std::copy_n(points[p], dimensions_, &rows_[p * stride_]),
              &rows_[p * stride_] + stride_, 0);
    offsets_.push_back(OffsetOf({points[p], dimensions_}, Measure::kSquaredDistance));
  }
}

void PointRows::SquaredDistances(const int8_t* query, std::span<const int32_t> chosen,
                                 int32_t* out) const {
  HWY_DYNAMIC_DISPATCH(ChosenKernel)({query, dimensions_}, &rows_[0], stride_, offsets_.data(),
                                     chosen, out);
}

}  // namespace bilayer
#endif
