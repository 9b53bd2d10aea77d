// HOG: histograms of gradient directions in the profile seen as a 20 x length image. The image has
// 6 x 6 cells, of 3 amino acids by length / 6 residues, and each of the 5 x 5 windows has 2 x 2.

#include "core/features/columns.h"
#include "core/io/protein.h"

// clang-format off
#define HWY_TARGET_INCLUDE "core/features/hog.cc"
#include "hwy/foreach_target.h"
#include "core/features/vector_math-inl.h"
// clang-format on

HWY_BEFORE_NAMESPACE();
namespace bilayer::features::HWY_NAMESPACE {

constexpr int kBins = 10;
constexpr int kCells = 6;
constexpr int kCellHeight = 3;
using Histogram = std::array<float, kBins>;

// Adds the gradients of one row of pixels to per-lane sums. A bin spans 36 degrees from -180. It is
// found from the sign of gy and the cotangent gx / gy, whose bin edges no ratio of scores can meet.
HWY_INLINE void AddGradients(const float* above, const float* row, const float* below, int start,
                             int end, float* HWY_RESTRICT sums) {
  const Vec zero = hn::Zero(kTag);
  for (int i = start; i < end; i += Lanes()) {
    const Vec gx = hn::Sub(hn::LoadU(kTag, row + i + 1), hn::LoadU(kTag, row + i - 1));
    const Vec gy = hn::Sub(hn::LoadU(kTag, above + i), hn::LoadU(kTag, below + i));
    // An angle of exactly 180 degrees belongs to no bin.
    const auto counted = hn::AndNot(hn::And(hn::Eq(gy, zero), hn::Lt(gx, zero)), Before(i, end));
    const Vec magnitude =
        hn::IfThenElseZero(counted, hn::Sqrt(hn::MulAdd(gx, gx, hn::Mul(gy, gy))));
    const Vec cotangent = hn::Div(gx, gy);
    Vec bin = hn::IfThenElseZero(hn::Ge(gy, zero), hn::Set(kTag, 5));
    for (const float edge : {1.37638192F, 0.324919696F, -0.324919696F, -1.37638192F}) {
      bin = hn::MaskedAddOr(bin, hn::Lt(cotangent, hn::Set(kTag, edge)), bin, hn::Set(kTag, 1));
    }
    HWY_UNROLL(kBins)
    for (std::ptrdiff_t b = 0; b < kBins; ++b) {
      const Vec sum = hn::Load(kTag, sums + b * kMaxLanes);
      const auto in_bin = hn::Eq(bin, hn::Set(kTag, static_cast<float>(b)));
      hn::Store(hn::MaskedAddOr(sum, in_bin, sum, magnitude), kTag, sums + b * kMaxLanes);
    }
  }
}

void HogKernel(const Columns& profile, float* out) {
  const int width = profile.length() / kCells;
  Columns border(1, profile.length());
  std::fill_n(border[0], profile.length(), 0.0F);

  std::array<std::array<Histogram, kCells>, kCells> cells;
  for (int y = 0; y < kCells; ++y) {
    for (int x = 0; x < kCells; ++x) {
      HWY_ALIGN float sums[kBins * kMaxLanes] = {};
      for (int c = y * kCellHeight; c < (y + 1) * kCellHeight; ++c) {
        AddGradients(c == 0 ? border[0] : profile[c - 1], profile[c], profile[c + 1], x * width,
                     (x + 1) * width, sums);
      }
      for (std::ptrdiff_t b = 0; b < kBins; ++b) {
        cells[y][x][b] = hn::ReduceSum(kTag, hn::Load(kTag, sums + b * kMaxLanes));
      }
    }
  }

  for (int y = 0; y + 1 < kCells; ++y) {
    for (int x = 0; x + 1 < kCells; ++x, out += kBins) {
      float squares = 0;
      for (int b = 0; b < kBins; ++b) {
        out[b] = cells[y][x][b] + cells[y][x + 1][b] + cells[y + 1][x][b] + cells[y + 1][x + 1][b];
        squares += out[b] * out[b];
      }
      for (int b = 0; b < kBins; ++b) out[b] /= std::sqrt(squares) + 0.01F;
    }
  }
}

}  // namespace bilayer::features::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace bilayer::features {
HWY_EXPORT(HogKernel);
void Hog(const Columns& profile, float* out) { HWY_DYNAMIC_DISPATCH(HogKernel)(profile, out); }
}  // namespace bilayer::features
#endif
