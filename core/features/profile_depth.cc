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

constexpr size_t kWidth = 32;
constexpr size_t kRun = 128;  // So many scores sum in 16 bits.

// Sums over the rows of standard residues.
struct SumsByResidue {
  // At most kRun rows.
  void Add(std::string_view residues, const int8_t* scores) {
    const hn::CappedTag<int16_t, kWidth> tag;
    const hn::Rebind<int8_t, decltype(tag)> bytes;
    const hn::RepartitionToWide<decltype(tag)> wide;
    HWY_ALIGN int16_t run_sums[kNumAminoAcids][kWidth] = {};
    auto run_squares = hn::Zero(wide);
    for (size_t i = 0; i < residues.size(); ++i, scores += kNumAminoAcids) {
      const int acid = AminoAcidIndex(residues[i]);
      if (acid < 0) continue;
      ++counts[acid];
      for (size_t c = 0; c < kNumAminoAcids; c += hn::Lanes(tag)) {
        const auto row = hn::PromoteTo(tag, hn::LoadN(bytes, scores + c, kNumAminoAcids - c));
        hn::Store(hn::Add(hn::Load(tag, run_sums[acid] + c), row), tag, run_sums[acid] + c);
        run_squares = hn::Add(run_squares, hn::WidenMulPairwiseAdd(wide, row, row));
      }
    }
    squares += hn::ReduceSum(wide, run_squares);
    for (int acid = 0; acid < kNumAminoAcids; ++acid) {
      for (size_t c = 0; c < kWidth; ++c) sums[acid][c] += run_sums[acid][c];
    }
  }

  // More rows never lower it.
  double SquaredDeviations() const {
    auto deviations = static_cast<double>(squares);
    for (int acid = 0; acid < kNumAminoAcids; ++acid) {
      int64_t square = 0;
      for (const int64_t sum : sums[acid]) square += sum * sum;
      deviations -= static_cast<double>(square) / std::max(counts[acid], 1);
    }
    return std::max(0.0, deviations);
  }

  std::array<std::array<int, kWidth>, kNumAminoAcids> sums{};
  std::array<int, kNumAminoAcids> counts{};
  int64_t squares = 0;
};

double SpreadKernel(const Protein& protein, double most) {
  const std::string_view residues = protein.residues;
  SumsByResidue sums;
  for (size_t start = 0; start < residues.size(); start += kRun) {
    sums.Add(residues.substr(start, kRun), &protein.scores[start * kNumAminoAcids]);
    // A deep profile may have shown enough by the time it is an eighth read.
    if (start == residues.size() / 8 / kRun * kRun &&
        sums.SquaredDeviations() > most * most * static_cast<double>(protein.scores.size())) {
      return most;
    }
  }
  int freedom = 0;
  for (const int count : sums.counts) freedom += kNumAminoAcids * std::max(count - 1, 0);
  return freedom == 0 ? 0 : std::min(most, std::sqrt(sums.SquaredDeviations() / freedom));
}

}  // namespace bilayer::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace bilayer {

HWY_EXPORT(SpreadKernel);

double ProfileSpread(const Protein& protein, double most) {
  return HWY_DYNAMIC_DISPATCH(SpreadKernel)(protein, most);
}

double ProfileTrust(const Protein& protein, double most) {
  return std::max(0.0, ProfileSpread(protein, most + 0.5) - 0.5);
}

}  // namespace bilayer
#endif
