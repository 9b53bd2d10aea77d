// The five PSSM descriptors that DRHGNN reads. Training and serving both call this code.
// Each is vectorised with Highway, for the best instruction set found at run time.

#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "core/io/protein.h"

namespace bilayer {

// A descriptor's place among the features.
struct Descriptor {
  std::string_view name;
  int offset;
  int size;
};

inline constexpr Descriptor kAvBlock{"avblock", 0, 400};
inline constexpr Descriptor kDct{"dct", 400, 400};
inline constexpr Descriptor kDwt{"dwt", 800, 1040};
inline constexpr Descriptor kHog{"hog", 1840, 250};
inline constexpr Descriptor kPsePssm{"psepssm", 2090, 620};
inline constexpr std::array kDescriptors{kAvBlock, kDct, kDwt, kHog, kPsePssm};
inline constexpr int kNumFeatures = kPsePssm.offset + kPsePssm.size;

using Features = std::array<float, kNumFeatures>;

// `scores` is as in Protein, with at least kMinResidues rows. Thread-safe.
Features Describe(std::span<const int8_t> scores);

// The same for a protein that has passed CheckProtein(). Fails if it has no profile.
absl::StatusOr<Features> DescribeProtein(const Protein& protein);

// A name for each feature, such as "dwt_A_level1_approx_min".
std::vector<std::string> FeatureNames();

}  // namespace bilayer
