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
constexpr int kPairs = kFrequencies / 2;

// The transform across the amino acids, by column and then frequency.
auto AcrossColumns() {
  std::array<std::array<float, kNumAminoAcids>, kNumAminoAcids> basis;
  for (int c = 0; c < kNumAminoAcids; ++c) {
    for (int k = 0; k < kNumAminoAcids; ++k) {
      basis[c][k] = static_cast<float>(std::sqrt((k == 0 ? 1.0 : 2.0) / kNumAminoAcids) *
                                       std::cos(std::numbers::pi * k * (c + 0.5) / kNumAminoAcids));
    }
  }
  return basis;
}

// Even frequencies are symmetric about the middle and odd ones antisymmetric, so the first need
// only the sums of a column's two halves, and the others their differences. The mean is taken out,
// since it adds only to frequency 0 and would swamp the others with rounding error.
HWY_INLINE void Fold(const float* x, int length, float mean, float* sums, float* differences) {
  const int half = (length + 1) / 2;
  for (int i = 0; i < half; i += kLanes) {
    const Vec front = hn::Load(kTag, x + i),
              back = hn::Reverse(kTag, hn::LoadU(kTag, x + length - kLanes - i));
    hn::Store(hn::Sub(hn::Add(front, back), hn::Set(kTag, 2 * mean)), kTag, sums + i);
    hn::Store(hn::Sub(front, back), kTag, differences + i);
  }
  if (length % 2 == 1) sums[half - 1] /= 2;
}

void DctKernel(const Columns& scores, const Means& means, Memory& memory, float* out) {
  static const auto kAcross = AcrossColumns();
  const int length = scores.length(), half = (length + 1) / 2;
  const Columns basis = DctBasis<kFrequencies>(length, half, memory);
  Columns folded(2 * kDotRows, half, memory);
  // The transform along the protein, in the order that it is computed.
  constexpr int kAtOnce = 5;
  std::array<float, kNumAminoAcids * kFrequencies + kLanes> along;
  const auto at = [&](int c, int f) {
    const int group = f % 2 * kPairs / kAtOnce + f / 2 / kAtOnce;
    return &along[(c - c % kDotRows) * kFrequencies + (group * kDotRows + c % kDotRows) * kAtOnce +
                  f / 2 % kAtOnce];
  };
  for (int c = 0; c < kNumAminoAcids; c += kDotRows) {
    for (int r = 0; r < kDotRows; ++r)
      Fold(scores[c + r], length, means[c + r], folded[r], folded[kDotRows + r]);
    for (int parity = 0; parity < 2; ++parity) {
      for (int f = parity; f < kFrequencies; f += 2 * kAtOnce) {
        Dots<kAtOnce>(folded[parity * kDotRows], folded.stride(), basis[f], 2 * basis.stride(),
                      half, at(c, f));
      }
    }
  }
  // Frequency 0 is the means, which are again measured from their own.
  double whole = 0;
  for (const float mean : means) whole += mean;
  whole /= kNumAminoAcids;
  for (int c = 0; c < kNumAminoAcids; ++c)
    *at(c, 0) = static_cast<float>((means[c] - whole) * std::sqrt(length));

  AcrossRow([&](int k) HWY_ATTR {
    Vec sums[kFrequencies];
    HWY_UNROLL(32)
    for (Vec& sum : sums) sum = hn::Zero(kTag);
    for (int c = 0; c < kNumAminoAcids; ++c) {
      const Vec across = hn::LoadU(kTag, &kAcross[c][k]);
      HWY_UNROLL(32)
      for (int f = 0; f < kFrequencies; ++f)
        sums[f] = hn::MulAdd(hn::Set(kTag, *at(c, f)), across, sums[f]);
    }
    HWY_UNROLL(32)
    for (int f = 0; f < kFrequencies; ++f) hn::StoreU(sums[f], kTag, &out[f * kNumAminoAcids + k]);
  });
  out[0] = static_cast<float>(whole * std::sqrt(length * kNumAminoAcids));
}

}  // namespace bilayer::features::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace bilayer::features {
HWY_EXPORT(DctKernel);
void Dct(const Columns& scores, const Means& means, Memory& memory, float* out) {
  HWY_DYNAMIC_DISPATCH(DctKernel)(scores, means, memory, out);
}
}  // namespace bilayer::features
#endif
