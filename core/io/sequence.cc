#include "core/io/sequence.h"

#include <algorithm>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "core/io/line_reader.h"

namespace bilayer {

absl::Status SequenceBuilder::Append(std::string_view text) {
  // GenBank numbers its lines. Digits anywhere else are not a sequence.
  text = absl::StripLeadingAsciiWhitespace(text);
  if (const size_t end = text.find_first_not_of("0123456789");
      end < text.size() && text[end] == ' ') {
    text.remove_prefix(end);
  }
  for (size_t i = 0; i < text.size(); ++i) {
    const char c = text[i];
    if (absl::ascii_isalpha(c) || c == '*') {
      // One more than the limit may yet be a final stop.
      if (protein_.residues.size() > kMaxResidues) return TooLongError();
      protein_.residues += absl::ascii_toupper(c);
    } else if (c == '-' || c == '.') {
      gapped_ = true;
    } else if (!absl::ascii_isspace(c)) {
      return absl::InvalidArgumentError(
          absl::StrCat("found ", Excerpt(text.substr(i)), ", expected residue letters"));
    }
  }
  return absl::OkStatus();
}

Protein SequenceBuilder::Finish() && {
  if (protein_.residues.ends_with('*')) protein_.residues.pop_back();
  if (gapped_) protein_.cautions.push_back({"gaps-removed", "alignment gaps were removed"});
  return std::move(protein_);
}

std::vector<Caution> ResidueCautions(std::string_view residues) {
  std::vector<Caution> cautions;
  if (const size_t stop = residues.find('*'); stop != std::string_view::npos) {
    cautions.push_back(
        {"inner-stop", absl::StrCat("residue ", stop + 1, " is a stop (*), read as unknown")});
  }
  if (const int known = KnownResidues(residues); 2 * known < std::ssize(residues)) {
    cautions.push_back({"mostly-unknown", absl::StrCat("only ", known, " of ", residues.size(),
                                                       " residues are known")});
  }
  return cautions;
}

}  // namespace bilayer
