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

// Sets one cell's bins, and spoils the rest of their last vector. A bin spans 36 degrees from -180.
// It is found from the sign of gy and the cotangent gx / gy, whose bin edges no ratio of scores can
// meet. What is summed is the magnitude past each edge, below and above the axis.
HWY_INLINE void AddCell(const Columns& profile, const float* border, int top, int start, int end,
                        float* bins) {
  const Vec zero = hn::Zero(kTag);
  Vec down0 = zero, down1 = zero, down2 = zero, down3 = zero, down4 = zero;
  Vec up0 = zero, up1 = zero, up2 = zero, up3 = zero, up4 = zero;
  for (int i = start; i < end; i += kLanes) {
    const auto inside = Before(i, end);
    Vec above = hn::LoadU(kTag, (top == 0 ? border : profile[top - 1]) + i),
        here = hn::LoadU(kTag, profile[top] + i);
    // Unrolled, GCC copies each sum back and forth in every step.
    HWY_UNROLL(1)
    for (int c = top; c < top + kCellHeight; ++c) {
      const Vec below = hn::LoadU(kTag, profile[c + 1] + i);
      const Vec gx =
          hn::Sub(hn::LoadU(kTag, profile[c] + i + 1), hn::LoadU(kTag, profile[c] + i - 1));
      const Vec gy = hn::Sub(above, below);
      above = here;
      here = below;
      const Vec magnitude = hn::MaskedSqrt(inside, hn::MulAdd(gx, gx, hn::Mul(gy, gy)));
      const Vec down = hn::IfThenElseZero(hn::Lt(gy, zero), magnitude);
      // An angle of exactly 0 counts as above the axis, and one of 180 degrees belongs to no bin.
      // As a factor, it leaves half of the sums to the multipliers.
      const Vec up = hn::IfThenElseZero(hn::Gt(hn::MulAdd(gy, hn::Set(kTag, 1024), gx), zero),
                                        hn::Set(kTag, 1));
      const Vec run = hn::Xor(gx, hn::And(gy, hn::SignBit(kTag))), rise = hn::Abs(gy);
      const auto add_past = [&](float edge, Vec& downs, Vec& ups) HWY_ATTR {
        const auto past = hn::Lt(run, hn::Mul(rise, hn::Set(kTag, edge)));
        downs = hn::MaskedAddOr(downs, past, downs, down);
        ups = hn::MaskedMulAddOr(ups, past, magnitude, up, ups);
      };
      down0 = hn::Add(down0, down);
      up0 = hn::MulAdd(magnitude, up, up0);
      add_past(1.37638192F, down1, up1);
      add_past(0.324919696F, down2, up2);
      add_past(-0.324919696F, down3, up3);
      add_past(-1.37638192F, down4, up4);
    }
  }
  Vec sums[kBins];
  const auto keep = [&](int bin, Vec downs, Vec ups) HWY_ATTR {
    sums[bin] = downs;
    sums[kBins / 2 + bin] = ups;
  };
  keep(0, hn::Sub(down0, down1), hn::Sub(up0, up1));
  keep(1, hn::Sub(down1, down2), hn::Sub(up1, up2));
  keep(2, hn::Sub(down2, down3), hn::Sub(up2, up3));
  keep(3, hn::Sub(down3, down4), hn::Sub(up3, up4));
  keep(4, down4, up4);
  SumLanes<kBins>(sums);
  for (int bin = 0; bin < kBins; bin += kLanes) hn::StoreU(sums[bin / kLanes], kTag, bins + bin);
}

void HogKernel(const Columns& profile, Memory& memory, float* out) {
  const int width = profile.length() / kCells;
  Columns border(1, profile.length(), memory);
  std::fill_n(border[0], profile.length(), 0.0F);
  std::array<float, kCells * kCells * kBins + kLanes> cells;
  for (int y = 0; y < kCells; ++y) {
    for (int x = 0; x < kCells; ++x)
      AddCell(profile, border[0], y * kCellHeight, x * width, (x + 1) * width,
              &cells[(y * kCells + x) * kBins]);
  }

  for (std::ptrdiff_t y = 0; y + 1 < kCells; ++y) {
    for (int x = 0; x + 1 < kCells; ++x, out += kBins) {
      const float* const upper = &cells[(y * kCells + x) * kBins];
      const float* const lower = &cells[((y + 1) * kCells + x) * kBins];
      std::array<float, kBins> window;
      float squares = 0;
      for (int b = 0; b < kBins; ++b)
        window[b] = upper[b] + upper[kBins + b] + lower[b] + lower[kBins + b];
      for (const float value : window) squares += value * value;
      const float scale = 1 / (std::sqrt(squares) + 0.01F);
      for (int b = 0; b < kBins; ++b) out[b] = window[b] * scale;
    }
  }
}

}  // namespace bilayer::features::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace bilayer::features {
HWY_EXPORT(HogKernel);
void Hog(const Columns& profile, Memory& memory, float* out) {
  HWY_DYNAMIC_DISPATCH(HogKernel)(profile, memory, out);
}
}  // namespace bilayer::features
#endif
