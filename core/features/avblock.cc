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

void AvBlockKernel(const Columns& profile, float* out) {
  constexpr int kBlocks = 20;
  const int rows = profile.length() / kBlocks;
  for (int start = 0; start < kBlocks * rows; start += rows) {
    for (int c = 0; c < kNumAminoAcids; ++c) {
      *out++ = static_cast<float>(Sum(profile[c] + start, rows, Identity()) / rows);
    }
  }
}

}  // namespace bilayer::features::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace bilayer::features {
HWY_EXPORT(AvBlockKernel);
void AvBlock(const Columns& profile, float* out) {
  HWY_DYNAMIC_DISPATCH(AvBlockKernel)(profile, out);
}
}  // namespace bilayer::features
#endif
