// Standardises features and rounds them to int8. Training and serving see the same rounded values.

#pragma once

#include <array>
#include <cstdint>
#include <span>

#include "core/features/descriptors.h"

namespace bilayer {

// Standardised features in steps of 1 / kStepsPerDeviation, clipped to 127 either way.
using Codes = std::array<int8_t, kNumFeatures>;
inline constexpr float kStepsPerDeviation = 24;

struct Scaler {
  static Scaler Fit(std::span<const Features> rows);

  Codes Encode(const Features& features) const;

  Features mean{};
  Features steps_per_unit{};  // 0 for a feature that never varied.
};

}  // namespace bilayer
