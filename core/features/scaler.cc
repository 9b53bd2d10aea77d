#include "core/features/scaler.h"

#include <algorithm>
#include <cmath>
#include <vector>

// clang-format off
#define HWY_TARGET_INCLUDE "core/features/scaler.cc"
#include "hwy/foreach_target.h"
#include "hwy/highway.h"
// clang-format on

HWY_BEFORE_NAMESPACE();
namespace bilayer::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

Codes EncodeKernel(const Scaler& scaler, const Features& features) {
  const hn::CappedTag<float, 16> tag;
  const hn::Rebind<int8_t, decltype(tag)> bytes;
  const auto limit = hn::Set(tag, 127);
  Codes codes;
  for (size_t next = 0; next < kNumFeatures; next += hn::Lanes(tag)) {
    const size_t i = std::min(next, kNumFeatures - hn::Lanes(tag));
    const auto steps =
        hn::Mul(hn::Sub(hn::LoadU(tag, &features[i]), hn::LoadU(tag, &scaler.mean[i])),
                hn::LoadU(tag, &scaler.steps_per_unit[i]));
    // Truncating a positive number rounds it.
    const auto raised = hn::Add(hn::Clamp(steps, hn::Neg(limit), limit), hn::Set(tag, 128.5F));
    const hn::RebindToSigned<decltype(tag)> integers;
    hn::StoreU(hn::DemoteTo(
                   bytes, hn::Sub(hn::ConvertInRangeTo(integers, raised), hn::Set(integers, 128))),
               bytes, &codes[i]);
  }
  return codes;
}

}  // namespace bilayer::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace bilayer {

HWY_EXPORT(EncodeKernel);

Scaler Scaler::Fit(std::span<const Features> rows) {
  // Below this, a spread is the descriptors' rounding error.
  constexpr double kLeastDeviation = 1e-5;
  const auto count = static_cast<double>(rows.size());
  std::vector<double> means(kNumFeatures), squares(kNumFeatures);
  for (const Features& row : rows) {
    for (int i = 0; i < kNumFeatures; ++i) means[i] += row[i] / count;
  }
  for (const Features& row : rows) {
    for (int i = 0; i < kNumFeatures; ++i) squares[i] += (row[i] - means[i]) * (row[i] - means[i]);
  }
  Scaler scaler;
  for (int i = 0; i < kNumFeatures; ++i) {
    const double deviation = std::sqrt(squares[i] / count);
    scaler.mean[i] = static_cast<float>(means[i]);
    scaler.steps_per_unit[i] =
        deviation < kLeastDeviation ? 0 : static_cast<float>(kStepsPerDeviation / deviation);
  }
  return scaler;
}

Codes Scaler::Encode(const Features& features) const {
  return HWY_DYNAMIC_DISPATCH(EncodeKernel)(*this, features);
}

}  // namespace bilayer
#endif
