#include "core/models/member.h"

#include <algorithm>

#include "core/models/conv_member.h"
#include "core/models/drhgnn_member.h"
#include "core/models/homology_member.h"

namespace bilayer {

const MemberKind& KindOf(std::string_view name) {
  const auto* kind = std::ranges::find(kMemberKinds, name, &MemberKind::name);
  TORCH_CHECK(kind != kMemberKinds.end(), "this release has no member called '", name, "'");
  return *kind;
}

std::unique_ptr<Member> LoadMember(std::string_view name, const StoredMember& stored, int classes,
                                   at::Device device) {
  if (name == kDrhgnn.name) return LoadDrhgnn(stored, classes, device);
  if (name == kHomology.name) return LoadHomology(stored, classes);
  return LoadConvNets(stored, KindOf(name).reads_profile, classes, device);
}

}  // namespace bilayer
