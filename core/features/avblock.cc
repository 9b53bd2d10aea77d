// AvBlock: the column means of 20 blocks of length / 20 rows. Rows left over are unused.

#include "core/features/columns.h"
#include "core/io/protein.h"

// clang-format off
#define HWY_TARGET_INCLUDE "core/features/avblock.cc"
#include "hwy/foreach_target.h"
#include "core/features/vector_math-inl.h"
// clang-format on

HWY_BEFORE_NAMESPACE();
namespace bilayer::features::HWY_NAMESPACE {

Means AvBlockKernel(Scores scores, float* out) {
  constexpr int kBlocks = 20;
  const int length = LengthOf(scores), rows = length / kBlocks;
  // This is the first to read them, and asking for many lines at once overlaps their cache misses.
  for (size_t i = 0; i < std::min<size_t>(scores.size(), 16'384); i += 64)
    __builtin_prefetch(&scores[i]);
  Means means;
  AcrossRow([&](int column) HWY_ATTR {
    const auto sum = [&](int start, int end) HWY_ATTR {
      auto even = hn::Zero(kIntegers), odd = even;
      if ((end - start) % 2 == 1) odd = LoadScores(scores, --end, column);
      for (int row = start; row < end; row += 2) {
        even = hn::Add(even, LoadScores(scores, row, column));
        odd = hn::Add(odd, LoadScores(scores, row + 1, column));
      }
      return hn::Add(even, odd);
    };
    const auto mean = [](auto sums, int count) HWY_ATTR {
      return hn::Div(hn::ConvertTo(kTag, sums), hn::Set(kTag, static_cast<float>(count)));
    };
    auto total = sum(kBlocks * rows, length);
    for (int block = 0; block < kBlocks; ++block) {
      const auto part = sum(block * rows, (block + 1) * rows);
      hn::StoreU(mean(part, rows), kTag, &out[block * kNumAminoAcids + column]);
      total = hn::Add(total, part);
    }
    hn::StoreU(mean(total, length), kTag, &means[column]);
  });
  return means;
}

}  // namespace bilayer::features::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace bilayer::features {
HWY_EXPORT(AvBlockKernel);
Means AvBlock(Scores scores, float* out) {
  return HWY_DYNAMIC_DISPATCH(AvBlockKernel)(scores, out);
}
}  // namespace bilayer::features
#endif
