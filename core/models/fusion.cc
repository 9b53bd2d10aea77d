#include "core/models/fusion.h"

#include <algorithm>
#include <cmath>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "core/features/profile_depth.h"
#include "core/models/member_kinds.h"

namespace bilayer {
namespace {

void AddScaled(const MemberWeights& weights, double scale, MemberWeights& sum) {
  if (scale == 0) return;
  for (const auto& [name, weight] : weights) sum[name] += scale * weight;
}

// The fusion of one member alone.
Fusion Only(const std::string& member, const Fusion& whole) {
  Fusion fusion{.alone = {{member, whole.alone.at(member)}}};
  (KindOf(member).reads_profile ? fusion.profile : fusion.sequence) = fusion.alone;
  if (member == kSequenceNet.name && !whole.gate.empty()) fusion.gate = {{member, 1}};
  return fusion;
}

absl::StatusOr<Route> RouteWithoutResidues(const Fusion& fusion) {
  for (const auto& [name, weight] : fusion.alone) {
    if (KindOf(name).reads_residues) continue;
    return Route{.types = {{name, weight}},
                 .cautions = {{"no-residues", absl::StrCat("the profile has no residues, so ",
                                                           absl::AsciiStrToUpper(name),
                                                           " alone answered, with no gate")}}};
  }
  return absl::InvalidArgumentError(
      "the profile has no residues, and only DRHGNN and its like can answer without them");
}

absl::StatusOr<Route> RouteThrough(const Fusion& fusion, const Protein& protein,
                                   bool assume_membrane) {
  if (protein.residues.empty()) return RouteWithoutResidues(fusion);
  const bool has_profile = !protein.scores.empty(), has_fallback = !fusion.sequence.empty();
  if (!has_profile && !has_fallback) {
    return absl::InvalidArgumentError(
        absl::StrCat(fusion.profile.begin()->first, " needs a PSSM, and this is only a sequence"));
  }
  Route route;
  // With nothing to fall back on, it only matters whether there is any trust at all.
  double trust =
      has_profile && !fusion.profile.empty() ? ProfileTrust(protein, has_fallback ? 1 : 0.001) : 0;
  if (has_profile && !fusion.profile.empty() && trust == 0) {
    route.cautions.push_back(
        {"no-homologues", absl::StrCat("the PSSM holds little or no evolutionary information, so ",
                                       has_fallback ? "the sequence alone was used"
                                                    : "this answer is less reliable")});
  }
  if (!has_fallback) trust = 1;
  route.evidence = trust > 0 ? Evidence::kPssm : Evidence::kSequence;
  AddScaled(fusion.profile, trust, route.types);
  AddScaled(fusion.sequence, 1 - trust, route.types);
  if (!fusion.stacking.empty()) route.stacking = trust;
  if (!assume_membrane) {
    route.gate = fusion.gate;
    route.gate_bias = fusion.gate_bias;
  }
  return route;
}

}  // namespace

absl::StatusOr<Route> ChooseRoute(const Fusion& fusion, const Protein& protein,
                                  const PredictOptions& options) {
  if (options.member.empty()) return RouteThrough(fusion, protein, options.assume_membrane);
  return RouteThrough(Only(options.member, fusion), protein, options.assume_membrane);
}

void AddLogits(const Fusion& fusion, const Route& route, const std::string& member,
               std::span<const float> logits, std::span<double> sum) {
  const auto weight = route.types.find(member);
  if (weight == route.types.end()) return;
  for (size_t c = 0; c < sum.size(); ++c) sum[c] += weight->second * logits[c];
  if (route.stacking == 0) return;
  const std::vector<double> probabilities = Softmax({logits.begin(), logits.end()});
  const StackingMatrix& matrix = fusion.stacking.at(member);
  for (size_t c = 0; c < sum.size(); ++c) {
    for (size_t i = 0; i < sum.size(); ++i)
      sum[c] += route.stacking * matrix.at(c).at(i) * probabilities[i];
  }
}

std::vector<double> Softmax(std::vector<double> logits) {
  const double most = std::ranges::max(logits);
  double total = 0;
  for (double& value : logits) total += value = std::exp(value - most);
  for (double& value : logits) value /= total;
  return logits;
}

}  // namespace bilayer
