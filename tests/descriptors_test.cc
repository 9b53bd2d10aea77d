#include "core/features/descriptors.h"

#include <cmath>
#include <set>

#include "core/features/profile_depth.h"
#include "core/features/scaler.h"
#include "tests/support/proteins.h"
#include "tests/support/targets.h"

namespace bilayer {
namespace {

TEST(Descriptors, ConstantProfileHasKnownValues) {
  constexpr int kLength = 80;
  const std::vector<int8_t> scores(size_t{kLength} * kNumAminoAcids, 3);
  ForEachTarget([&](const char* target) {
    SCOPED_TRACE(target);
    const Features values = Describe(scores);
    for (int i = 0; i < kAvBlock.size; ++i) EXPECT_EQ(values[i], 3);
    EXPECT_NEAR(values[kDct.offset], 3 * std::sqrt(kLength * 20), 1e-4);
    for (int i = 1; i < kDct.size; ++i) EXPECT_NEAR(values[kDct.offset + i], 0, 1e-5);
    // Each level multiplies a constant by sqrt(2), and leaves no detail.
    EXPECT_NEAR(values[kDwt.offset + 3 * 13 + 7], 12, 1e-5);
    EXPECT_NEAR(values[kDwt.offset + 3 * 13 + 10], 0, 1e-5);
    for (int i = 0; i < kPsePssm.size; ++i) EXPECT_EQ(values[kPsePssm.offset + i], 0);
  });
}

TEST(Descriptors, TargetsAgreeAtEveryLength) {
  for (int length = kMinResidues; length < 120; ++length) {
    const Protein protein = RandomProtein(length, length);
    const Features best = Describe(protein.scores);
    ForEachTarget([&](const char* target) {
      const Features values = Describe(protein.scores);
      for (int i = 0; i < kNumFeatures; ++i) {
        ASSERT_NEAR(values[i], best[i], 1e-4 + 1e-4 * std::abs(best[i]))
            << target << " " << length << " " << i;
      }
    });
  }
}

TEST(Descriptors, ExtremeScoresStayFinite) {
  std::vector<int8_t> scores;
  for (int low = -128; low < 127; ++low) {
    for (int c = 0; c < kNumAminoAcids; ++c) scores.push_back(static_cast<int8_t>(low + c % 2));
  }
  for (const float value : Describe(scores)) ASSERT_TRUE(std::isfinite(value));
}

TEST(Descriptors, EveryFeatureHasItsOwnName) {
  const std::vector<std::string> names = FeatureNames();
  EXPECT_EQ(std::set(names.begin(), names.end()).size(), kNumFeatures);
  for (const Descriptor& descriptor : kDescriptors) {
    EXPECT_TRUE(names[descriptor.offset].starts_with(descriptor.name));
    EXPECT_TRUE(names[descriptor.offset + descriptor.size - 1].starts_with(descriptor.name));
  }
}

TEST(Scaler, RoundsClipsAndIgnoresConstants) {
  std::vector<Features> rows(2, Features{7, 7, 7, 7});
  for (int i = 0; i < 3; ++i) rows[1][i] = 9;
  rows[1].back() = 2;
  ForEachTarget([&](const char* target) {
    const Codes codes = Scaler::Fit(rows).Encode({7.49F, 100, -100, 50});
    EXPECT_THAT(std::span(codes).first(4), testing::ElementsAre(-12, 127, -127, 0)) << target;
    EXPECT_EQ(codes.back(), -24) << target;
  });
}

TEST(ProfileSpread, IsTheDeviationOfKnownResiduesOnEveryTarget) {
  // Rows of -128 and -122 by turns, which would overflow 16 bits, and an X's among them.
  constexpr int kRows = 600;
  Protein protein{.residues = "X", .scores = std::vector<int8_t>(kNumAminoAcids, 90)};
  for (int row = 0; row < kRows; ++row) {
    protein.residues += 'V';
    protein.scores.insert(protein.scores.end(), kNumAminoAcids, row % 2 == 0 ? -128 : -122);
  }
  ForEachTarget([&](const char* target) {
    EXPECT_NEAR(ProfileSpread(protein), 3 * std::sqrt(kRows / (kRows - 1.0)), 1e-9) << target;
    EXPECT_EQ(ProfileSpread(protein, 0.5), 0.5) << target;
    EXPECT_EQ(ProfileSpread(protein, 3), 3) << target;
  });
}

}  // namespace
}  // namespace bilayer
