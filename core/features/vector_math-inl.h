// Sums and products that several descriptor kernels need. Compiled once for each vector target.

#if defined(BILAYER_CORE_FEATURES_VECTOR_MATH_INL_H_) == defined(HWY_TARGET_TOGGLE)
#ifdef BILAYER_CORE_FEATURES_VECTOR_MATH_INL_H_
#undef BILAYER_CORE_FEATURES_VECTOR_MATH_INL_H_
#else
#define BILAYER_CORE_FEATURES_VECTOR_MATH_INL_H_
#endif

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>

#include "core/features/columns.h"
#include "hwy/contrib/math/math-inl.h"
#include "hwy/highway.h"

HWY_BEFORE_NAMESPACE();
namespace bilayer::features::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;
using Tag = hn::CappedTag<float, kMaxLanes>;
using Vec = hn::Vec<Tag>;
constexpr Tag kTag;

constexpr hn::RebindToSigned<Tag> kIntegers;
constexpr int kLanes = static_cast<int>(hn::MaxLanes(kTag));

HWY_INLINE int LengthOf(Scores scores) { return static_cast<int>(scores.size() / kNumAminoAcids); }

// Calls `work(column)` for the start of each vector that a row takes. The last overlaps the one
// before.
template <class Work>
HWY_INLINE void AcrossRow(Work work) {
  for (int next = 0; next < kNumAminoAcids; next += kLanes)
    work(std::min(next, kNumAminoAcids - kLanes));
}

HWY_INLINE auto LoadScores(Scores scores, std::ptrdiff_t row, int column) {
  return hn::PromoteTo(
      kIntegers, hn::LoadU(hn::Rebind<int8_t, Tag>(), &scores[row * kNumAminoAcids + column]));
}

// Which lanes of a vector loaded at `start` lie before `end`.
HWY_INLINE hn::Mask<Tag> Before(int start, int end) {
  return hn::FirstN(kTag, std::min<std::ptrdiff_t>(end - start, kMaxLanes));
}

// Sums the lanes of each vector, and leaves the sums in order in the first few. Doing that to all
// of them at once costs a cycle or two a vector, where one alone would cost dozens.
template <int Count, int Width = kLanes>
HWY_INLINE void SumLanes(Vec* v) {
  if constexpr (Width > 1) {
    HWY_UNROLL(16)
    for (int i = 0; i < Count; i += 2) {
      const Vec next = v[std::min(i + 1, Count - 1)];
      v[i / 2] = hn::Add(hn::ConcatEven(kTag, next, v[i]), hn::ConcatOdd(kTag, next, v[i]));
    }
    SumLanes<(Count + 1) / 2, Width / 2>(v);
  }
}

// Long sums are made so many terms at a time, which keeps 100,000 residues as accurate as 2,000.
constexpr int kRun = 128;

// How many rows Dots() can take without running out of registers.
constexpr int kDotRows = HWY_REGISTERS >= 32 ? 4 : 2;

// Sets `out` at r `Count` + c to the dot product of x + r `x_step` with y + c `y_step`, and spoils
// the rest of the last vector. So many at once share their loads and hide the latency of the
// additions. Past `length`, to the next vector boundary, the products must be zeros.
template <int Count>
HWY_INLINE void Dots(const float* x, std::ptrdiff_t x_step, const float* y, std::ptrdiff_t y_step,
                     int length, float* out) {
  constexpr int kDots = kDotRows * Count;
  for (int start = 0; start < length; start += kRun * kLanes) {
    Vec sums[kDots];
    HWY_UNROLL(32)
    for (Vec& sum : sums) sum = hn::Zero(kTag);
    for (int i = start, end = std::min(start + kRun * kLanes, length); i < end; i += kLanes) {
      HWY_UNROLL(32)
      for (int n = 0; n < kDots; ++n) {
        sums[n] = hn::MulAdd(hn::LoadU(kTag, x + i + n / Count * x_step),
                             hn::LoadU(kTag, y + i + n % Count * y_step), sums[n]);
      }
    }
    SumLanes<kDots>(sums);
    HWY_UNROLL(32)
    for (int n = 0; n < kDots; n += kLanes) {
      const Vec some = sums[n / kLanes];
      hn::StoreU(start == 0 ? some : hn::Add(some, hn::LoadU(kTag, out + n)), kTag, out + n);
    }
  }
}

// The first `points` values of the first `Count` vectors of the orthonormal DCT-II basis. Adding
// the angles of two lower frequencies costs less than a cosine, and loses only a rounding.
template <int Count>
HWY_INLINE Columns DctBasis(int length, int points, Memory& memory) {
  Columns basis(Count, points, memory);
  const std::ptrdiff_t stride = basis.stride();
  const Vec angle_step = hn::Set(kTag, static_cast<float>(std::numbers::pi / length));
  for (int i = 0; i < points; i += kLanes) {
    float* const out = basis[0] + i;
    const Vec scale = hn::IfThenElseZero(
        Before(i, points), hn::Set(kTag, static_cast<float>(std::sqrt(2.0 / length))));
    Vec sin[Count], cos[Count];
    hn::SinCos(kTag, hn::Mul(hn::Iota(kTag, static_cast<float>(i) + 0.5F), angle_step), sin[1],
               cos[1]);
    hn::Store(hn::Mul(scale, hn::Set(kTag, std::numbers::sqrt2_v<float> / 2)), kTag, out);
    hn::Store(hn::Mul(scale, cos[1]), kTag, out + stride);
    HWY_UNROLL(32)
    for (int k = 2; k < Count; ++k) {
      const int a = k / 2, b = k - a;
      cos[k] = hn::NegMulAdd(sin[a], sin[b], hn::Mul(cos[a], cos[b]));
      sin[k] = hn::MulAdd(sin[a], cos[b], hn::Mul(cos[a], sin[b]));
      hn::Store(hn::Mul(scale, cos[k]), kTag, out + k * stride);
    }
  }
  return basis;
}

}  // namespace bilayer::features::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
