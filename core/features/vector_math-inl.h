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

HWY_INLINE int Lanes() { return static_cast<int>(hn::Lanes(kTag)); }

// Which lanes of a vector loaded at `start` lie before `end`.
HWY_INLINE hn::Mask<Tag> Before(int start, int end) {
  return hn::FirstN(kTag, std::min(end - start, kMaxLanes));
}

// Long sums move to double this often, which keeps 100,000 residues as accurate as 1,000.
constexpr int kFloatRun = 1024;

// The sum of map(x[i]) for i < length. Reads up to a vector past the end.
template <class Map>
HWY_INLINE double Sum(const float* x, int length, Map map) {
  double total = 0;
  for (int start = 0; start < length; start += kFloatRun) {
    const int end = std::min(start + kFloatRun, length);
    Vec sum = hn::Zero(kTag);
    int i = start;
    for (; i + Lanes() <= end; i += Lanes()) sum = hn::Add(sum, map(hn::LoadU(kTag, x + i)));
    sum = hn::Add(sum, hn::IfThenElseZero(Before(i, end), map(hn::LoadU(kTag, x + i))));
    total += hn::ReduceSum(kTag, sum);
  }
  return total;
}

struct Identity {
  HWY_INLINE Vec operator()(Vec v) const { return v; }
};
struct Square {
  HWY_INLINE Vec operator()(Vec v) const { return hn::Mul(v, v); }
};

// Writes x minus its mean to `centred`, with zeros to the next vector boundary. Returns the mean.
HWY_INLINE double Centre(const float* x, int length, float* centred) {
  const double mean = Sum(x, length, Identity()) / length;
  const Vec shift = hn::Set(kTag, static_cast<float>(mean));
  for (int i = 0; i < length; i += Lanes()) {
    const Vec difference = hn::Sub(hn::LoadU(kTag, x + i), shift);
    hn::StoreU(hn::IfThenElseZero(Before(i, length), difference), kTag, centred + i);
  }
  return mean;
}

// The dot products of x with y, y + step, ... y + 4 step. x is zero from `length` to the next
// vector boundary. Five at once load x once and hide the latency of the additions.
HWY_INLINE std::array<double, 5> FiveDots(const float* x, const float* y, std::ptrdiff_t step,
                                          int length) {
  std::array<double, 5> dots{};
  for (int start = 0; start < length; start += kFloatRun) {
    const int end = std::min(start + kFloatRun, length);
    Vec s0 = hn::Zero(kTag), s1 = s0, s2 = s0, s3 = s0, s4 = s0;
    for (int i = start; i < end; i += Lanes()) {
      const Vec v = hn::LoadU(kTag, x + i);
      s0 = hn::MulAdd(v, hn::LoadU(kTag, y + i), s0);
      s1 = hn::MulAdd(v, hn::LoadU(kTag, y + i + step), s1);
      s2 = hn::MulAdd(v, hn::LoadU(kTag, y + i + 2 * step), s2);
      s3 = hn::MulAdd(v, hn::LoadU(kTag, y + i + 3 * step), s3);
      s4 = hn::MulAdd(v, hn::LoadU(kTag, y + i + 4 * step), s4);
    }
    dots[0] += hn::ReduceSum(kTag, s0);
    dots[1] += hn::ReduceSum(kTag, s1);
    dots[2] += hn::ReduceSum(kTag, s2);
    dots[3] += hn::ReduceSum(kTag, s3);
    dots[4] += hn::ReduceSum(kTag, s4);
  }
  return dots;
}

// The first `count` vectors of the orthonormal DCT-II basis. Each frequency is the last one turned
// by a fixed angle, which costs less than a cosine and loses only one rounding a step.
HWY_INLINE Columns DctBasis(int count, int length) {
  Columns basis(count, length);
  const Vec angle_step = hn::Set(kTag, static_cast<float>(std::numbers::pi / length));
  const auto scale = static_cast<float>(std::sqrt(2.0 / length));
  for (int i = 0; i < length; i += Lanes()) {
    const Vec angle = hn::Mul(hn::Iota(kTag, static_cast<float>(i) + 0.5F), angle_step);
    const Vec turn_cos = hn::Cos(kTag, angle);
    const Vec turn_sin = hn::Sin(kTag, angle);
    Vec cos = hn::IfThenElseZero(Before(i, length), hn::Set(kTag, scale));
    Vec sin = hn::Zero(kTag);
    hn::Store(hn::Mul(cos, hn::Set(kTag, std::numbers::sqrt2_v<float> / 2)), kTag, basis[0] + i);
    for (int k = 1; k < count; ++k) {
      const Vec next = hn::NegMulAdd(sin, turn_sin, hn::Mul(cos, turn_cos));
      sin = hn::MulAdd(cos, turn_sin, hn::Mul(sin, turn_cos));
      cos = next;
      hn::Store(cos, kTag, basis[k] + i);
    }
  }
  return basis;
}

}  // namespace bilayer::features::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
