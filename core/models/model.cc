#include "core/models/model.h"

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "core/io/line_reader.h"

namespace bilayer {

absl::Status Model::CheckOptions(const PredictOptions& options) const {
  if (!options.member.empty() && std::ranges::count(info().members, options.member) == 0) {
    return absl::InvalidArgumentError(absl::StrCat("the model has no member ",
                                                   Excerpt(options.member), ": it has ",
                                                   absl::StrJoin(info().members, ", ")));
  }
  if (!(options.gate_threshold >= 0 && options.gate_threshold <= 1)) {
    return absl::InvalidArgumentError("the gate's threshold must be from 0 to 1");
  }
  return absl::OkStatus();
}

absl::Status Model::SelfCheck() const {
  // Its rows vary enough to count as a deep profile.
  Protein probe;
  for (int i = 0; i < 10 * kNumAminoAcids; ++i) {
    probe.residues += kAminoAcids[i % kNumAminoAcids];
    for (int c = 0; c < kNumAminoAcids; ++c)
      probe.scores.push_back(static_cast<int8_t>((i + c) % 7 - 3));
  }
  const PredictOptions options;
  return Predict({{{&probe, &options}}}).status();
}

}  // namespace bilayer
