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

// Squashes a row in each lane, or does what standardising cannot tell from that: it undoes any
// scale and offset, so a row out on a flat tail of the logistic function is moved to where floats
// tell its values apart. It is mirrored if all positive, and raised if all below -20, where the
// function is an exponential.
HWY_INLINE void Squash(Vec (&row)[kNumAminoAcids], Vec least, Vec most) {
  const Vec zero = hn::Zero(kTag), one = hn::Set(kTag, 1);
  const auto mirrored = hn::Gt(least, zero);
#if HWY_MAX_BYTES >= 64 && !HWY_HAVE_SCALABLE
  // Two vectors hold the function of every usual score, at the score's five lowest bits.
  static const auto kTable = [] {
    std::array<float, 32> table{};
    for (int score = -16; score < 16; ++score)
      table[score & 31] = static_cast<float>(1 / (1 + std::exp(-score)));
    return table;
  }();
  if (hn::AllFalse(kTag, hn::Or(mirrored, hn::Or(hn::Lt(least, hn::Set(kTag, -16)),
                                                 hn::Gt(most, hn::Set(kTag, 15)))))) {
    const Vec low = hn::LoadU(kTag, kTable.data()), high = hn::LoadU(kTag, &kTable[16]);
    HWY_UNROLL(32)
    for (Vec& score : row) {
      const auto bits = hn::And(hn::ConvertInRangeTo(kIntegers, score), hn::Set(kIntegers, 31));
      score = hn::TwoTablesLookupLanes(kTag, low, high, hn::IndicesFromVec(kTag, bits));
    }
    return;
  }
#endif
  const Vec sign = hn::IfThenElse(mirrored, hn::Neg(one), one);
  const Vec top = hn::IfThenElse(mirrored, hn::Neg(least), most);
  const Vec shift = hn::Min(zero, hn::Add(top, hn::Set(kTag, 20)));
  HWY_UNROLL(32)
  for (Vec& score : row) {
    const Vec power =
        hn::CallExp(kTag, hn::Min(hn::NegMulAdd(sign, score, shift), hn::Set(kTag, 80)));
    score = hn::Div(sign, hn::Add(one, power));
  }
}

// Combines a row's values in four chains, which overlap.
template <class Term, class Combine>
HWY_INLINE Vec Fold(const Vec (&row)[kNumAminoAcids], Term term, Combine combine) {
  Vec chains[] = {term(row[0]), term(row[1]), term(row[2]), term(row[3])};
  HWY_UNROLL(32)
  for (int c = 4; c < kNumAminoAcids; ++c) chains[c % 4] = combine(chains[c % 4], term(row[c]));
  return combine(combine(chains[0], chains[1]), combine(chains[2], chains[3]));
}

void StandardiseRows(Columns& profile) {
  const auto same = [](Vec v) HWY_ATTR { return v; };
  const auto add = [](Vec a, Vec b) HWY_ATTR { return hn::Add(a, b); };
  const std::ptrdiff_t stride = profile.stride();
  for (float *at = profile[0], *end = at + profile.length(); at < end; at += kLanes) {
    Vec row[kNumAminoAcids];
    HWY_UNROLL(32)
    for (int c = 0; c < kNumAminoAcids; ++c) row[c] = hn::Load(kTag, at + c * stride);
    const Vec least = Fold(row, same, [](Vec a, Vec b) HWY_ATTR { return hn::Min(a, b); });
    const Vec most = Fold(row, same, [](Vec a, Vec b) HWY_ATTR { return hn::Max(a, b); });
    Squash(row, least, most);
    const Vec mean = hn::Mul(Fold(row, same, add), hn::Set(kTag, 1.0F / kNumAminoAcids));
    HWY_UNROLL(32)
    for (Vec& value : row) value = hn::Sub(value, mean);
    const Vec squares = Fold(row, [](Vec v) HWY_ATTR { return hn::Mul(v, v); }, add);
    // A flat row, which the zeros past the end also are, becomes zeros.
    const Vec scale = hn::IfThenElseZero(
        hn::Ne(least, most), hn::Sqrt(hn::Div(hn::Set(kTag, kNumAminoAcids - 1), squares)));
    HWY_UNROLL(32)
    for (int c = 0; c < kNumAminoAcids; ++c)
      hn::Store(hn::Mul(row[c], scale), kTag, at + c * stride);
  }
}

// Writes one column's value at each lag from 0, to the next vector boundary.
HWY_INLINE void MeanSquaredDifferences(const float* z, int length, const float* shares,
                                       float* out) {
  // Shifting one side by 0 to 3 and the other by multiples of 4 takes the fewest unaligned loads.
  for (int lag = 0; lag <= kLags; lag += 4 * kDotRows)
    Dots<4>(z, -4, z + lag, 1, length, out + lag);
  // The sum of (a - b)^2 is that of a^2 + b^2, which loses a term at each end a lag, less that of
  // 2ab.
  const Vec squares = hn::Set(kTag, out[0]);
  Vec lost_before = hn::Zero(kTag);
  for (int lag = 0; lag <= kLags; lag += kLanes) {
    const Vec first = hn::LoadU(kTag, z + lag - 1);
    const Vec last = hn::Reverse(kTag, hn::LoadU(kTag, z + length - lag - kLanes + 1));
    Vec lost = hn::MulAdd(first, first, hn::Mul(last, last));
    HWY_UNROLL(4)
    for (int lanes = 1; lanes < kLanes; lanes *= 2)
      lost = hn::Add(lost, hn::SlideUpLanes(kTag, lost, lanes));
    lost = hn::Add(lost, lost_before);
    lost_before = hn::BroadcastLane<kLanes - 1>(lost);
    const Vec sum =
        hn::MulSub(hn::Sub(squares, hn::LoadU(kTag, out + lag)), hn::Set(kTag, 2), lost);
    hn::StoreU(hn::Mul(hn::Abs(sum), hn::LoadU(kTag, shares + lag)), kTag, out + lag);
  }
}

void PsePssmKernel(Columns& rows, float* out) {
  StandardiseRows(rows);
  const int length = rows.length();
  std::array<float, kLags + 2> shares{};
  for (int lag = 0; lag <= std::min(kLags, length - 1); ++lag)
    shares[lag] = 1 / static_cast<float>(length - lag);
  float by_column[kNumAminoAcids][kLags + 2];
  for (int c = 0; c < kNumAminoAcids; ++c)
    MeanSquaredDifferences(rows[c], length, shares.data(), by_column[c]);
  for (int lag = 1; lag <= kLags; ++lag) {
    for (const auto& column : by_column) *out++ = column[lag];
  }

  Vec sums[kNumAminoAcids];
  HWY_UNROLL(32)
  for (Vec& sum : sums) sum = hn::Zero(kTag);
  for (int i = 0; i < length; i += kLanes) {
    HWY_UNROLL(32)
    for (int c = 0; c < kNumAminoAcids; ++c)
      sums[c] = hn::Add(sums[c], hn::Load(kTag, rows[c] + i));
  }
  SumLanes<kNumAminoAcids>(sums);
  for (int c = 0; c < kNumAminoAcids; c += kLanes)
    hn::StoreN(hn::Mul(sums[c / kLanes], hn::Set(kTag, shares[0])), kTag, out + c,
               kNumAminoAcids - c);
}

}  // namespace bilayer::features::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace bilayer::features {
HWY_EXPORT(PsePssmKernel);
void PsePssm(Columns& profile, float* out) { HWY_DYNAMIC_DISPATCH(PsePssmKernel)(profile, out); }
}  // namespace bilayer::features
#endif
