// PsePSSM: each row is squashed by the logistic function and standardised. The values are each
// column's mean squared difference at lags 1 to 30, then each column's mean.

#include "core/features/columns.h"
#include "core/io/protein.h"

// clang-format off
#define HWY_TARGET_INCLUDE "core/features/pse_pssm.cc"
#include "hwy/foreach_target.h"
#include "core/features/vector_math-inl.h"
// clang-format on

HWY_BEFORE_NAMESPACE();
namespace bilayer::features::HWY_NAMESPACE {

constexpr int kLags = 30;

Columns StandardiseRows(const Columns& profile) {
  Columns rows(kNumAminoAcids, profile.length());
  const Vec zero = hn::Zero(kTag), one = hn::Set(kTag, 1);
  for (int i = 0; i < profile.length(); i += Lanes()) {
    Vec least = hn::Load(kTag, profile[0] + i), most = least;
    for (int c = 1; c < kNumAminoAcids; ++c) {
      least = hn::Min(least, hn::Load(kTag, profile[c] + i));
      most = hn::Max(most, hn::Load(kTag, profile[c] + i));
    }
    // Standardising undoes any scale and offset, so a row out on a flat tail of the logistic
    // function is moved to where floats tell its values apart: mirrored if all positive, and
    // raised if all below -20, where the function is an exponential.
    const auto mirrored = hn::Gt(least, zero);
    const Vec sign = hn::IfThenElse(mirrored, hn::Neg(one), one);
    const Vec top = hn::IfThenElse(mirrored, hn::Neg(least), most);
    const Vec shift = hn::Min(zero, hn::Add(top, hn::Set(kTag, 20)));

    Vec sum = zero;
    for (int c = 0; c < kNumAminoAcids; ++c) {
      const Vec exponent = hn::NegMulAdd(sign, hn::Load(kTag, profile[c] + i), shift);
      const Vec power = hn::Exp(kTag, hn::Min(exponent, hn::Set(kTag, 80)));
      const Vec squashed = hn::Div(sign, hn::Add(one, power));
      hn::Store(squashed, kTag, rows[c] + i);
      sum = hn::Add(sum, squashed);
    }
    const Vec mean = hn::Div(sum, hn::Set(kTag, kNumAminoAcids));
    Vec squares = zero;
    for (int c = 0; c < kNumAminoAcids; ++c) {
      const Vec deviation = hn::Sub(hn::Load(kTag, rows[c] + i), mean);
      squares = hn::MulAdd(deviation, deviation, squares);
    }
    // A flat row, which the zeros past the end also are, becomes zeros.
    const Vec scale = hn::IfThenElseZero(
        hn::Ne(least, most), hn::Sqrt(hn::Div(hn::Set(kTag, kNumAminoAcids - 1), squares)));
    for (int c = 0; c < kNumAminoAcids; ++c) {
      hn::Store(hn::Mul(hn::Sub(hn::Load(kTag, rows[c] + i), mean), scale), kTag, rows[c] + i);
    }
  }
  return rows;
}

void PsePssmKernel(const Columns& profile, float* out) {
  const int length = profile.length();
  const Columns rows = StandardiseRows(profile);
  for (int c = 0; c < kNumAminoAcids; ++c) {
    const float* const z = rows[c];
    // The sum of (a - b)^2 is that of a^2 + b^2, which loses one term at each end a lag, less 2 a
    // b.
    double squares = 2 * Sum(z, length, Square());
    for (int first = 1; first <= kLags; first += 5) {
      const std::array<double, 5> dots = FiveDots(z, z + first, 1, length);
      for (int lag = first; lag < first + 5; ++lag) {
        double value = 0;
        if (lag < length) {
          squares -= z[lag - 1] * z[lag - 1] + z[length - lag] * z[length - lag];
          value = std::max(0.0, squares - 2 * dots[lag - first]) / (length - lag);
        }
        out[(lag - 1) * kNumAminoAcids + c] = static_cast<float>(value);
      }
    }
    out[kLags * kNumAminoAcids + c] = static_cast<float>(Sum(z, length, Identity()) / length);
  }
}

}  // namespace bilayer::features::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace bilayer::features {
HWY_EXPORT(PsePssmKernel);
void PsePssm(const Columns& profile, float* out) {
  HWY_DYNAMIC_DISPATCH(PsePssmKernel)(profile, out);
}
}  // namespace bilayer::features
#endif
