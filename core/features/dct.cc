// DCT: the 20 lowest row frequencies of the profile's orthonormal two-dimensional DCT-II.

#include "core/features/columns.h"
#include "core/io/protein.h"

// clang-format off
#define HWY_TARGET_INCLUDE "core/features/dct.cc"
#include "hwy/foreach_target.h"
#include "core/features/vector_math-inl.h"
// clang-format on

HWY_BEFORE_NAMESPACE();
namespace bilayer::features::HWY_NAMESPACE {

constexpr int kFrequencies = 20;
using Matrix = std::array<std::array<double, kNumAminoAcids>, kNumAminoAcids>;

// The transform across the amino acids, by column and then frequency.
Matrix AcrossColumns() {
  Matrix basis;
  for (int c = 0; c < kNumAminoAcids; ++c) {
    for (int k = 0; k < kNumAminoAcids; ++k) {
      basis[c][k] = std::sqrt((k == 0 ? 1.0 : 2.0) / kNumAminoAcids) *
                    std::cos(std::numbers::pi * k * (c + 0.5) / kNumAminoAcids);
    }
  }
  return basis;
}

void DctKernel(const Columns& profile, float* out) {
  static const Matrix kAcross = AcrossColumns();
  const int length = profile.length();
  const Columns basis = DctBasis(kFrequencies, length);
  Columns centred(1, length);
  Matrix result{};
  for (int c = 0; c < kNumAminoAcids; ++c) {
    // The mean adds only to frequency 0, and would swamp the others with rounding error.
    const double mean = Centre(profile[c], length, centred[0]);
    for (int first = 0; first < kFrequencies; first += 5) {
      std::array<double, 5> along = FiveDots(centred[0], basis[first], basis.stride(), length);
      if (first == 0) along[0] = mean * std::sqrt(length);
      for (int f = 0; f < 5; ++f) {
        for (int k = 0; k < kNumAminoAcids; ++k) result[first + f][k] += along[f] * kAcross[c][k];
      }
    }
  }
  for (const auto& row : result) {
    for (const double value : row) *out++ = static_cast<float>(value);
  }
}

}  // namespace bilayer::features::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace bilayer::features {
HWY_EXPORT(DctKernel);
void Dct(const Columns& profile, float* out) { HWY_DYNAMIC_DISPATCH(DctKernel)(profile, out); }
}  // namespace bilayer::features
#endif
