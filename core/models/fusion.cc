#include "core/models/fusion.h"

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
  const auto drhgnn = fusion.alone.find(std::string(kDrhgnn.name));
  if (drhgnn == fusion.alone.end()) {
    return absl::InvalidArgumentError(
        "the profile has no residues, and only DRHGNN can answer without them");
  }
  return Route{
      .types = {*drhgnn},
      .cautions = {
          {"no-residues", "the profile has no residues, so DRHGNN alone answered, with no gate"}}};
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
  double trust = has_profile && !fusion.profile.empty() ? ProfileTrust(protein) : 0;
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

}  // namespace bilayer
