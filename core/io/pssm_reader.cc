#include "core/io/pssm_reader.h"

#include <algorithm>
#include <cmath>
#include <optional>
#include <vector>

#include "absl/status/status_macros.h"
#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "core/io/pssm_row.h"

namespace bilayer {
namespace {

// 20 percentages, the information content and the weight.
constexpr int kFullTrailingFields = 22;

struct Header {
  std::array<int, kNumAminoAcids> columns{};  // Where each of the file's columns belongs.
  bool full = false;                          // Whether percentages follow the scores.
};

std::optional<Header> ParseHeader(std::string_view line) {
  Header header;
  int count = 0;
  uint32_t seen = 0;
  for (const std::string_view word :
       absl::StrSplit(line, absl::ByAnyChar(" \t"), absl::SkipEmpty())) {
    const int index = word.size() == 1 ? AminoAcidIndex(absl::ascii_toupper(word[0])) : -1;
    if (index < 0) return std::nullopt;
    if (count < kNumAminoAcids) {
      header.columns[count] = index;
      seen |= 1U << index;
    }
    ++count;
  }
  header.full = count == 2 * kNumAminoAcids;
  if (seen != (1U << kNumAminoAcids) - 1 || (count != kNumAminoAcids && !header.full)) {
    return std::nullopt;
  }
  return header;
}

bool StartsAnotherRecord(std::string_view text) {
  return text.starts_with('>') || absl::StartsWithIgnoreCase(text, "Last position") ||
         IsPssmHeader(text);
}

// Gathers the lines that follow one header.
class MatrixBuilder {
 public:
  explicit MatrixBuilder(const Header& header) : header_(header) {}

  absl::Status AddRow(const LineReader& lines, std::string_view text) {
    // Text between rows is a damaged row, or the end of a matrix whose successor has no header.
    if (!first_text_.ok()) return first_text_;
    PssmRow row;
    absl::Status status = ParsePssmRow(text, row);
    const int expected = header_.full ? kFullTrailingFields : 0;
    if (status.ok() && row.trailing_fields != expected) {
      status = absl::InvalidArgumentError(
          absl::StrCat("found ", 22 + row.trailing_fields, " fields, expected ", 22 + expected));
    }
    if (!status.ok()) {
      return lines.Error(lines.terminated() ? std::string(status.message())
                                            : absl::StrCat("the file is cut off inside row ",
                                                           protein_.length() + 1));
    }
    if (row.position <= position_) {
      return lines.Error(absl::StrCat("position ", row.position, " follows position ", position_));
    }
    // One more than the limit may yet be a final stop.
    if (protein_.length() > kMaxResidues) return lines.Error(TooLongError().message());
    position_ = row.position;
    protein_.residues.push_back(row.residue);
    const size_t start = protein_.scores.size();
    protein_.scores.resize(start + kNumAminoAcids);
    int8_t* const scores = &protein_.scores[start];
    for (int i = 0; i < kNumAminoAcids; ++i) scores[header_.columns[i]] = row.scores[i];
    return absl::OkStatus();
  }

  // The footer, or whatever else follows the rows.
  void AddText(const LineReader& lines, std::string_view text) {
    constexpr double kBlosum62Lambda = 0.267;
    first_text_.Update(
        lines.Error(absl::StrCat("found ", Excerpt(text), " between rows of scores")));
    has_footer_ |= absl::StrContainsIgnoreCase(text, "Lambda");
    double lambda = 0;
    if (absl::StartsWithIgnoreCase(text, "Standard Gapped") && lines.terminated() &&
        absl::SimpleAtod(text.substr(text.find_last_of(" \t") + 1), &lambda) && lambda > 0 &&
        std::abs(lambda - kBlosum62Lambda) > 1e-3) {
      other_scale_ = true;
    }
  }

  absl::StatusOr<Protein> Finish(const LineReader& lines) && {
    if (protein_.residues.empty()) return lines.Error("the file is cut off before the first row");
    if (position_ != protein_.length()) {
      protein_.cautions.push_back(
          {"missing-positions", absl::StrCat("positions are missing: ", protein_.length(),
                                             " rows, and the last is numbered ", position_)});
    }
    if (header_.full && !has_footer_) {
      protein_.cautions.push_back(
          {"no-footer", "the K and Lambda footer is missing, so the file may be cut off"});
    }
    if (protein_.residues.back() == '*') {
      protein_.residues.pop_back();
      protein_.scores.resize(protein_.scores.size() - kNumAminoAcids);
    }
    if (other_scale_) {
      protein_.scores.clear();
      protein_.cautions.push_back({"other-matrix",
                                   "the PSSM was not made with BLOSUM62 and the default gap costs, "
                                   "so only its sequence was read"});
    }
    return std::move(protein_);
  }

 private:
  const Header header_;
  Protein protein_;
  int64_t position_ = 0;
  bool has_footer_ = false;
  bool other_scale_ = false;
  absl::Status first_text_;
};

}  // namespace

bool IsPssmHeader(std::string_view line) { return ParseHeader(line).has_value(); }

absl::StatusOr<Protein> ReadPssm(LineReader& lines) {
  const std::optional<Header> header = ParseHeader(lines.line());
  if (!header) return lines.Error("expected a PSSM's column names");
  MatrixBuilder matrix(*header);
  absl::Status status;
  for (lines.Advance(); !lines.done(); lines.Advance()) {
    const std::string_view text = absl::StripAsciiWhitespace(lines.line());
    if (text.empty()) continue;
    const bool is_row = absl::ascii_isdigit(text.front());
    if (!is_row && StartsAnotherRecord(text)) break;
    if (!status.ok()) continue;
    if (is_row) {
      status = matrix.AddRow(lines, text);
    } else {
      matrix.AddText(lines, text);
    }
  }
  ABSL_RETURN_IF_ERROR(lines.status());
  ABSL_RETURN_IF_ERROR(status);
  return std::move(matrix).Finish(lines);
}

}  // namespace bilayer
