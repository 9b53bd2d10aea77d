// The members that a model can have.

#pragma once

#include <array>
#include <string_view>

namespace bilayer {

struct MemberKind {
  std::string_view name;
  bool reads_profile;  // One that does not never sees a PSSM, in training or in use.
};

inline constexpr MemberKind kDrhgnn{"drhgnn", true};
inline constexpr MemberKind kProfileNet{"profile-net", true};
inline constexpr MemberKind kSequenceNet{"sequence-net", false};
inline constexpr MemberKind kHomology{"homology", false};
inline constexpr std::array kMemberKinds{kDrhgnn, kProfileNet, kSequenceNet, kHomology};

// Throws for any other name.
const MemberKind& KindOf(std::string_view name);

}  // namespace bilayer
