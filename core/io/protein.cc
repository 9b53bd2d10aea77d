#include "core/io/protein.h"

#include <algorithm>
#include <array>

#include "absl/strings/str_cat.h"
#include "core/io/score_check.h"

namespace bilayer {
namespace {

// With neither a table nor a branch, and in stretches that a byte can count, this vectorises.
template <class Test>
int CountIf(std::string_view text, Test test) {
  constexpr size_t kStretch = 240;
  int count = 0;
  for (size_t start = 0; start < text.size(); start += kStretch) {
    uint8_t some = 0;
    for (const char c : text.substr(start, kStretch)) some += test(c);
    count += some;
  }
  return count;
}

int IsUpper(char c) { return static_cast<int>(static_cast<uint8_t>(c - 'A') < 26); }

int64_t CountOf(std::string_view letters, std::string_view residues) {
  std::array<bool, 256> wanted{};
  for (const char c : letters) wanted[static_cast<uint8_t>(c)] = true;
  return std::ranges::count_if(residues, [&](char c) { return wanted[static_cast<uint8_t>(c)]; });
}

// Nearly all bases, or mostly bases with only ambiguity codes between. Silks have no cysteine.
bool LooksLikeNucleotides(std::string_view residues) {
  const int64_t bases = CountOf("ACGTUN", residues), length = std::ssize(residues);
  return 20 * bases >= 19 * length ||
         (4 * bases >= 3 * length && CountOf("EFILPQ", residues) == 0 &&
          20 * CountOf("C", residues) > length);
}

// O and J are common in words and labels, and all but absent from proteins.
bool LooksLikeText(std::string_view residues) {
  const int64_t odd = CountOf("OJ", residues);
  return odd >= 2 && 25 * odd > std::ssize(residues);
}

}  // namespace

int KnownResidues(std::string_view residues) {
  return CountIf(residues, [](char c) {
    return IsUpper(c) - (c == 'B') - (c == 'J') - (c == 'O') - (c == 'U') - (c == 'X') - (c == 'Z');
  });
}

absl::Status TooLongError() {
  return absl::InvalidArgumentError(
      absl::StrCat("the protein is longer than the limit of ", kMaxResidues, " residues"));
}

absl::Status CheckProtein(const Protein& protein) {
  const int length = protein.length();
  if (protein.scores.size() % kNumAminoAcids != 0) {
    return absl::InvalidArgumentError(
        absl::StrCat("found ", protein.scores.size(), " scores, expected 20 for each residue"));
  }
  if (!protein.residues.empty() && std::ssize(protein.residues) != length) {
    return absl::InvalidArgumentError(absl::StrCat("found ", protein.residues.size(),
                                                   " residues for ", length, " rows of scores"));
  }
  if (length == 0) return absl::InvalidArgumentError("the protein has no residues");
  if (length > kMaxResidues) return TooLongError();
  const auto is_letter = [](char c) { return IsUpper(c) + static_cast<int>(c == '*'); };
  if (CountIf(protein.residues, is_letter) != std::ssize(protein.residues)) {
    const auto odd = std::ranges::find_if_not(protein.residues, is_letter);
    return absl::InvalidArgumentError(
        absl::StrCat("residue ", odd - protein.residues.begin() + 1, " is not a letter"));
  }
  if (length < kMinResidues) {
    return absl::OutOfRangeError(absl::StrCat("too short: ", length, " residues, and at least ",
                                              kMinResidues, " are needed"));
  }
  if (protein.scores.empty() && LooksLikeNucleotides(protein.residues)) {
    return absl::InvalidArgumentError("this looks like DNA or RNA: translate it to protein first");
  }
  if (protein.scores.empty() && LooksLikeText(protein.residues)) {
    return absl::InvalidArgumentError(
        "this looks like words or labels: too many letters are O or J");
  }
  if (const int known = KnownResidues(protein.residues);
      !protein.residues.empty() && known < kMinResidues) {
    return absl::OutOfRangeError(absl::StrCat(
        "too short: ", known, " known residues, and at least ", kMinResidues, " are needed"));
  }
  return protein.scores.empty() ? absl::OkStatus() : CheckScores(protein);
}

}  // namespace bilayer
