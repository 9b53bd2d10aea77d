#include "core/features/scaler.h"

#include <algorithm>
#include <cmath>
#include <vector>

namespace bilayer {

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
  Codes codes;
  for (int i = 0; i < kNumFeatures; ++i) {
    const float steps = (features[i] - mean[i]) * steps_per_unit[i];
    // Truncating a positive number rounds without a library call, so the loop vectorises.
    const float raised = std::min(255.0F, std::max(1.0F, steps + 128.5F));
    codes[i] = static_cast<int8_t>(static_cast<int>(raised) - 128);
  }
  return codes;
}

}  // namespace bilayer
