#include "core/hypergraph/sketches.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "core/hypergraph/principal_axes.h"

// clang-format off
#define HWY_TARGET_INCLUDE "core/hypergraph/sketches.cc"
#include "hwy/foreach_target.h"
#include "hwy/highway.h"
// clang-format on

HWY_BEFORE_NAMESPACE();
namespace bilayer::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

// Turns a query's squared distances in steps into estimates. Rounding to steps can add up to
// `slack`.
void EstimateKernel(std::span<const float> remainders, float remainder, float step, float slack,
                    int32_t* row) {
  const hn::CappedTag<float, 16> tag;
  const hn::RebindToSigned<decltype(tag)> integers;
  const auto a = hn::Set(tag, remainder), unrelated = hn::Set(tag, 1.2F * remainder),
             g = hn::Set(tag, 0.3F);
  const auto square = hn::Set(tag, step * step), less = hn::Set(tag, slack * step * step);
  for (size_t i = 0; i < remainders.size(); i += hn::Lanes(tag)) {
    const auto b = hn::LoadU(tag, &remainders[i]), apart = hn::Sub(a, b);
    const auto s = hn::MulSub(hn::ConvertTo(tag, hn::LoadU(integers, row + i)), square, less);
    const auto estimate =
        hn::Add(hn::MulAdd(apart, apart, s), hn::Min(hn::Mul(unrelated, b), hn::Mul(s, g)));
    hn::StoreU(
        hn::ConvertInRangeTo(
            integers, hn::Min(estimate, hn::Set(tag, static_cast<float>(PackedPoints::kFar)))),
        integers, row + i);
  }
}

}  // namespace
}  // namespace bilayer::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace bilayer {

namespace {

HWY_EXPORT(EstimateKernel);

int32_t Square(std::span<const int8_t> point) {
  std::array<uint8_t, Points::kMostDimensions> unused;
  return Raise(point, unused.data());
}

}  // namespace

Sketches::Sketches(const Points& points, size_t components)
    : Sketches(points, PrincipalAxes(points, components)) {}

Sketches::Sketches(const Points& points, const std::vector<int8_t>& axes)
    : axes_({axes.data(), axes.size() / points.dimensions, points.dimensions}, Measure::kDot) {
  for (size_t start = 0; start < axes.size(); start += points.dimensions) {
    const int32_t square = Square({&axes[start], points.dimensions});
    axis_scales_.push_back(1 / std::sqrt(static_cast<float>(std::max(square, 1))));
  }
  const size_t components = axis_scales_.size();
  Projection projection = Project(points);
  // A byte holds this many standard deviations of the widest component. Clipping the rest only
  // lowers estimates.
  constexpr double kDeviations = 3;
  std::vector<double> squares(components);
  for (size_t start = 0; start < projection.coordinates.size(); start += components) {
    for (size_t c = 0; c < components; ++c)
      squares[c] += std::pow(projection.coordinates[start + c], 2);
  }
  const double deviation = std::sqrt(std::ranges::max(squares) / static_cast<double>(points.count));
  step_ = std::max(1.0F, static_cast<float>(kDeviations * deviation / 127));
  coordinates_ = std::make_unique<PackedPoints>(
      Points{InSteps(projection).data(), points.count, components}, Measure::kSquaredDistance);
  remainders_ = std::move(projection.remainders);
  remainders_.resize(width());
}

Sketches::Projection Sketches::Project(const Points& points) const {
  const size_t components = axis_scales_.size();
  LargeArray<int32_t> dots(points.count * axes_.width());
  axes_.Compare(points, &dots[0]);
  Projection projection{std::vector<float>(points.count * components),
                        std::vector<float>(points.count)};
  for (size_t p = 0; p < points.count; ++p) {
    auto left = static_cast<float>(Square({points[p], points.dimensions}));
    for (size_t c = 0; c < components; ++c) {
      const float along = static_cast<float>(dots[p * axes_.width() + c]) * axis_scales_[c];
      projection.coordinates[p * components + c] = along;
      left -= along * along;
    }
    projection.remainders[p] = std::sqrt(std::max(left, 0.0F));
  }
  return projection;
}

std::vector<int8_t> Sketches::InSteps(const Projection& projection) const {
  std::vector<int8_t> steps(projection.coordinates.size());
  std::ranges::transform(projection.coordinates, steps.begin(), [scale = 1 / step_](float along) {
    // Truncating a positive number rounds without a library call, so the loop vectorises.
    return static_cast<int>(std::min(255.0F, std::max(1.0F, along * scale + 128.5F))) - 128;
  });
  return steps;
}

void Sketches::Estimate(const Points& queries, int32_t* out) const {
  const size_t components = axis_scales_.size();
  const Projection projection = Project(queries);
  coordinates_->Compare({InSteps(projection).data(), queries.count, components}, out);
  for (size_t q = 0; q < queries.count; ++q) {
    HWY_DYNAMIC_DISPATCH(EstimateKernel)(remainders_, projection.remainders[q], step_,
                                         static_cast<float>(components) / 2, out + q * width());
  }
}

}  // namespace bilayer
#endif
