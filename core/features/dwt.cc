// DWT: four levels of the bior3.3 wavelet transform of each column, with symmetric extension. A
// level gives the approximation's five lowest DCT frequencies, then the minimum, maximum, mean and
// standard deviation of the approximation and of the detail.

#include "core/features/columns.h"
#include "core/io/protein.h"

// clang-format off
#define HWY_TARGET_INCLUDE "core/features/dwt.cc"
#include "hwy/foreach_target.h"
#include "core/features/vector_math-inl.h"
// clang-format on

HWY_BEFORE_NAMESPACE();
namespace bilayer::features::HWY_NAMESPACE {

constexpr int kLevels = 4;
constexpr int kTaps = 8;
constexpr int kValuesPerLevel = 13;

// Mirrors x at both ends. No level is shorter than the filter, so one reflection is enough.
void Reflect(float* x, int length) {
  for (int i = 0; i < kTaps - 1; ++i) {
    x[-1 - i] = x[i];
    x[length + i] = x[length - 1 - i];
  }
}

// Output i is the filters' product with x[2 i - 6] to x[2 i + 1].
void Decompose(const float* x, int outputs, float* approximation, float* detail) {
  constexpr float kRoot2 = std::numbers::sqrt2_v<float>;
  for (int i = 0, from = -6; i < outputs; i += Lanes(), from += 2 * Lanes()) {
    Vec x0, x1, x2, x3, x4, x5, x6, x7;
    hn::LoadInterleaved2(kTag, x + from, x0, x1);
    hn::LoadInterleaved2(kTag, x + from + 2, x2, x3);
    hn::LoadInterleaved2(kTag, x + from + 4, x4, x5);
    hn::LoadInterleaved2(kTag, x + from + 6, x6, x7);
    // The low-pass filter is (3, -9, -7, 45, 45, -7, -9, 3) sqrt(2) / 64.
    Vec low = hn::Mul(hn::Add(x0, x7), hn::Set(kTag, 3));
    low = hn::MulAdd(hn::Add(x1, x6), hn::Set(kTag, -9), low);
    low = hn::MulAdd(hn::Add(x2, x5), hn::Set(kTag, -7), low);
    low = hn::MulAdd(hn::Add(x3, x4), hn::Set(kTag, 45), low);
    hn::Store(hn::Mul(low, hn::Set(kTag, kRoot2 / 64)), kTag, approximation + i);
    // The high-pass filter is (0, 0, 1, -3, 3, -1, 0, 0) sqrt(2) / 8.
    const Vec high = hn::MulAdd(hn::Sub(x4, x3), hn::Set(kTag, 3), hn::Sub(x2, x5));
    hn::Store(hn::Mul(high, hn::Set(kTag, kRoot2 / 8)), kTag, detail + i);
  }
}

// Writes the four statistics to `out`, and x minus its mean to `centred`. Returns the mean.
double Summarise(const float* x, int length, float* centred, float* out) {
  const Vec first = hn::Set(kTag, x[0]);
  Vec least = first, most = first;
  for (int i = 0; i < length; i += Lanes()) {
    const Vec v = hn::IfThenElse(Before(i, length), hn::Load(kTag, x + i), first);
    least = hn::Min(least, v);
    most = hn::Max(most, v);
  }
  const double mean = Centre(x, length, centred);
  out[0] = hn::ReduceMin(kTag, least);
  out[1] = hn::ReduceMax(kTag, most);
  out[2] = static_cast<float>(mean);
  out[3] = static_cast<float>(std::sqrt(Sum(centred, length, Square()) / (length - 1)));
  return mean;
}

void DwtKernel(const Columns& profile, float* out) {
  Columns signal(kNumAminoAcids, profile.length());
  for (int c = 0; c < kNumAminoAcids; ++c) std::copy_n(profile[c], profile.length(), signal[c]);

  for (int level = 0; level < kLevels; ++level) {
    const int length = (signal.length() + kTaps - 1) / 2;
    const Columns basis = DctBasis(5, length);
    Columns approximation(kNumAminoAcids, length);
    Columns scratch(1, length);
    for (int c = 0; c < kNumAminoAcids; ++c) {
      const int first_value = (c * kLevels + level) * kValuesPerLevel;
      float* const values = out + first_value;
      Reflect(signal[c], signal.length());
      Decompose(signal[c], length, approximation[c], scratch[0]);
      Summarise(scratch[0], length, scratch[0], values + 9);
      const double mean = Summarise(approximation[c], length, scratch[0], values + 5);
      std::array<double, 5> low = FiveDots(scratch[0], basis[0], basis.stride(), length);
      low[0] = mean * std::sqrt(length);
      for (int k = 0; k < 5; ++k) values[k] = static_cast<float>(low[k]);
    }
    signal = std::move(approximation);
  }
}

}  // namespace bilayer::features::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace bilayer::features {
HWY_EXPORT(DwtKernel);
void Dwt(const Columns& profile, float* out) { HWY_DYNAMIC_DISPATCH(DwtKernel)(profile, out); }
}  // namespace bilayer::features
#endif
