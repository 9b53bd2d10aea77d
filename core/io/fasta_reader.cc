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

// Whether `line` gives a topology letter for each of `residues` residues, as 3-line files do.
bool IsTopology(std::string_view line, size_t residues) {
  line = absl::StripAsciiWhitespace(line);
  if (line.size() != residues ||
      line.find_first_not_of("IOMSBPHUiomsbphu") != std::string_view::npos)
    return false;
  // A real run of serines and prolines has no inside or outside.
  return residues >= kMinResidues &&
         10 * std::ranges::count_if(line, [](char c) {
           return std::string_view("IOBUiobu").find(c) != std::string_view::npos;
         }) > std::ssize(line);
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
  // PIR has a line of description after its header.
  if (lines.line().starts_with(">P1;") || lines.line().starts_with(">F1;")) lines.Advance();
  SequenceBuilder sequence;
  for (lines.Advance(); !lines.done() && !IsFastaHeader(lines.line()); lines.Advance()) {
    if (!status.ok() || IsFastaComment(lines.line())) continue;
    status = IsTopology(lines.line(), sequence.size())
                 ? absl::InvalidArgumentError(
                       "this is a line of topology labels, not of residues: remove it")
                 : sequence.Append(lines.line());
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
