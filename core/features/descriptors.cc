#include "core/features/descriptors.h"

#include "absl/strings/str_cat.h"
#include "core/features/columns.h"
#include "core/io/protein.h"

namespace bilayer {

Features Describe(std::span<const int8_t> scores) {
  // Room for most proteins, which stays in the cache from one to the next.
  thread_local std::vector<std::byte> room(size_t{256} << 10);
  features::Memory memory(room.data(), room.size());
  Features values;
  const features::Means means = features::AvBlock(scores, &values[kAvBlock.offset]);
  features::Dwt(scores, means, memory, &values[kDwt.offset]);
  memory.release();
  features::Columns columns = features::ToColumns(scores, memory);
  features::Dct(columns, means, memory, &values[kDct.offset]);
  features::Hog(columns, memory, &values[kHog.offset]);
  features::PsePssm(columns, &values[kPsePssm.offset]);
  return values;
}

absl::StatusOr<Features> DescribeProtein(const Protein& protein) {
  if (protein.scores.empty())
    return absl::InvalidArgumentError("the descriptors need a PSSM, and this is only a sequence");
  return Describe(protein.scores);
}

std::vector<std::string> FeatureNames() {
  std::vector<std::string> names;
  const auto add = [&](const Descriptor& descriptor, const auto&... parts) {
    names.push_back(absl::StrCat(descriptor.name, "_", parts...));
  };
  const auto acid = [](int column) { return kAminoAcids.substr(column, 1); };
  for (int i = 0; i < kAvBlock.size; ++i) add(kAvBlock, "block", i / 20 + 1, "_", acid(i % 20));
  for (int i = 0; i < kDct.size; ++i) add(kDct, "row", i / 20, "_column", i % 20);
  for (int i = 0; i < kNumAminoAcids * 4; ++i) {
    for (const char* statistic :
         {"dct0", "dct1", "dct2", "dct3", "dct4", "approx_min", "approx_max", "approx_mean",
          "approx_sd", "detail_min", "detail_max", "detail_mean", "detail_sd"}) {
      add(kDwt, acid(i / 4), "_level", i % 4 + 1, "_", statistic);
    }
  }
  for (int i = 0; i < kHog.size; ++i) {
    add(kHog, "row", i / 50 + 1, "_column", i / 10 % 5 + 1, "_bin", i % 10 + 1);
  }
  for (int i = 0; i < 30 * kNumAminoAcids; ++i) add(kPsePssm, "lag", i / 20 + 1, "_", acid(i % 20));
  for (int i = 0; i < kNumAminoAcids; ++i) add(kPsePssm, "mean_", acid(i));
  return names;
}

}  // namespace bilayer
