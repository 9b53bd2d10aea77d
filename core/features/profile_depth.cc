// The scalar target has no vectors of pairs.
#define HWY_DISABLED_TARGETS HWY_SCALAR

#include "core/features/profile_depth.h"

#include <algorithm>
#include <array>
#include <cmath>

// clang-format off
#define HWY_TARGET_INCLUDE "core/features/profile_depth.cc"
#include "hwy/foreach_target.h"
#include "hwy/highway.h"
// clang-format on

HWY_BEFORE_NAMESPACE();
namespace bilayer::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

double SpreadKernel(const Protein& protein) {
  constexpr size_t kWidth = 32;
  constexpr size_t kRun = 256;  // So many scores sum in 16 bits.
  const hn::CappedTag<int16_t, kWidth> tag;
  const hn::Rebind<int8_t, decltype(tag)> bytes;
  const hn::RepartitionToWide<decltype(tag)> wide;
  const std::string_view residues = protein.residues;
  const int8_t* const scores = protein.scores.data();
  std::array<std::array<int, kWidth>, kNumAminoAcids> sums{};
  std::array<int, kNumAminoAcids> counts{};
  int64_t squares = 0;
  for (size_t start = 0; start < residues.size(); start += kRun) {
    HWY_ALIGN int16_t run_sums[kNumAminoAcids][kWidth] = {};
    auto run_squares = hn::Zero(wide);
    for (size_t i = start, end = std::min(start + kRun, residues.size()); i < end; ++i) {
      const int acid = AminoAcidIndex(residues[i]);
      if (acid < 0) continue;
      ++counts[acid];
      for (size_t c = 0; c < kNumAminoAcids; c += hn::Lanes(tag)) {
        const auto row = hn::PromoteTo(
            tag, hn::LoadN(bytes, scores + i * kNumAminoAcids + c, kNumAminoAcids - c));
        hn::Store(hn::Add(hn::Load(tag, run_sums[acid] + c), row), tag, run_sums[acid] + c);
        run_squares = hn::Add(run_squares, hn::WidenMulPairwiseAdd(wide, row, row));
      }
    }
    squares += hn::ReduceSum(wide, run_squares);
    for (int acid = 0; acid < kNumAminoAcids; ++acid) {
      for (size_t c = 0; c < kWidth; ++c) sums[acid][c] += run_sums[acid][c];
    }
  }
  auto deviation = static_cast<double>(squares);
  int freedom = 0;
  for (int acid = 0; acid < kNumAminoAcids; ++acid) {
    if (counts[acid] == 0) continue;
    freedom += kNumAminoAcids * (counts[acid] - 1);
    int64_t square = 0;
    for (const int64_t sum : sums[acid]) square += sum * sum;
    deviation -= static_cast<double>(square) / counts[acid];
  }
  return freedom == 0 ? 0 : std::sqrt(std::max(0.0, deviation) / freedom);
}

}  // namespace bilayer::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace bilayer {

HWY_EXPORT(SpreadKernel);

double ProfileSpread(const Protein& protein) { return HWY_DYNAMIC_DISPATCH(SpreadKernel)(protein); }

double ProfileTrust(const Protein& protein) {
  return std::clamp(ProfileSpread(protein) - 0.5, 0.0, 1.0);
}

}  // namespace bilayer
#endif
