#include "core/io/fasta_reader.h"

#include <algorithm>
#include <array>

#include "absl/status/status_macros.h"
#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "core/io/sequence.h"

namespace bilayer {
namespace {

// As UniProt, NCBI, TransDecoder and Prodigal mark a fragment.
bool SaysPartial(std::string_view header) {
  static constexpr auto kMarks =
      std::to_array<std::string_view>({"(fragment", ", partial", "[partial=", "prime_partial",
                                       "type:internal", "partial=10", "partial=01", "partial=11"});
  const std::string lower = absl::AsciiStrToLower(header);
  return std::ranges::any_of(kMarks,
                             [&](std::string_view mark) { return absl::StrContains(lower, mark); });
}

}  // namespace

bool IsFastaHeader(std::string_view line) {
  return absl::StripLeadingAsciiWhitespace(line).starts_with('>');
}

bool IsFastaComment(std::string_view line) {
  line = absl::StripLeadingAsciiWhitespace(line);
  return line.empty() || line[0] == '#' || line[0] == ';' || line[0] == '!';
}

std::string FastaId(std::string_view header) {
  header = absl::StripLeadingAsciiWhitespace(header.substr(header.find('>') + 1));
  return std::string(header.substr(0, header.find_first_of(" \t")));
}

absl::StatusOr<Protein> ReadFasta(LineReader& lines) {
  const bool partial = SaysPartial(lines.line());
  absl::Status status;
  SequenceBuilder sequence;
  for (lines.Advance(); !lines.done() && !IsFastaHeader(lines.line()); lines.Advance()) {
    if (!status.ok() || IsFastaComment(lines.line())) continue;
    status = sequence.Append(lines.line());
    if (!status.ok()) status = lines.Error(status.message());
  }
  ABSL_RETURN_IF_ERROR(lines.status());
  ABSL_RETURN_IF_ERROR(status);
  Protein protein = std::move(sequence).Finish();
  if (partial) {
    protein.cautions.push_back(
        {"partial", "the header calls it a fragment, and a missing end can change the type"});
  }
  return protein;
}

}  // namespace bilayer
