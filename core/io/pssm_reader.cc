#include "core/io/pssm_reader.h"

#include <algorithm>
#include <optional>

#include "absl/status/status_macros.h"
#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "core/io/format.h"
#include "core/io/profile.h"
#include "core/io/pssm_row.h"
#include "core/io/pssm_row_scan.h"
#include "core/io/table_rows.h"

namespace bilayer {
namespace {

// Whether `text` is a row, even a damaged one, and not a title or a footer.
bool IsRow(std::string_view text) {
  // A spreadsheet's #N/A does not start a comment.
  if (text.starts_with('#')) return HasRowOfNumbers(text);
  const auto* const start = std::ranges::find_if(text, absl::ascii_isalnum);
  const std::string_view word(start, std::find_if_not(start, text.end(), absl::ascii_isalnum));
  if (word.empty()) return false;
  return std::ranges::all_of(word, absl::ascii_isdigit) || HasRowOfNumbers(text) ||
         (word.size() == 1 && std::ranges::any_of(text, absl::ascii_isdigit));
}

// Gathers the lines that follow one header. The first row decides how all are split.
class MatrixBuilder {
 public:
  explicit MatrixBuilder(const TableHeader& header) : header_(header) {}

  // Whether the rows are PSI-BLAST's own, which ParsePssmRow() reads quickly.
  bool plain() const { return plain_; }

  // Adds the current line, and passes over any rows after it that can be read in bulk.
  absl::Status AddRows(LineReader& lines, std::string_view text) {
    // Text between rows is a damaged row, or the end of a matrix whose successor has no header.
    if (text_line_ != 0)
      return ErrorAtLine(text_line_,
                         absl::StrCat("found ", Excerpt(text_), " between rows of scores"));
    PssmRow row;
    if (protein_.scores.empty()) plain_ = header_.plain;
    absl::Status status = plain_ ? ParsePlain(text, row) : absl::OkStatus();
    if (protein_.scores.empty()) plain_ &= status.ok();
    if (!plain_) status = ParseCells(lines.line(), row);
    if (!status.ok()) {
      return lines.Error(
          lines.terminated() || protein_.scores.empty()
              ? std::string(status.message())
              : absl::StrCat("the file is cut off inside row ", protein_.length() + 1));
    }
    if (row.position <= position_) {
      return lines.Error(absl::StrCat("position ", row.position, " follows position ", position_));
    }
    // One more than the limit may yet be a final stop.
    if (protein_.residues.size() > kMaxResidues) return lines.Error(TooLongError().message());
    position_ = row.position;
    from_zero_ |= position_ == 0;
    protein_.residues.push_back(row.residue);
    protein_.scores.insert(protein_.scores.end(), row.scores.begin(), row.scores.end());
    // Rows that are not aligned seldom start to be.
    constexpr int kTriesInARow = 8;
    if (plain_ && (failed_scans_ < kTriesInARow || position_ % 64 == 0)) {
      const auto [rows, bytes] =
          ScanAlignedRows(lines.following(), position_, trailing_fields(), protein_);
      lines.PassLines(rows, bytes);
      position_ += rows;
      failed_scans_ = rows == 0 ? failed_scans_ + 1 : 0;
    }
    return absl::OkStatus();
  }

  // Whether the current line only repeats the header, as on a new page, and the positions run on.
  bool RunsOnPast(LineReader& lines) const {
    constexpr size_t kHeaderAndRow = 16 << 10;
    if (protein_.scores.empty() || text_line_ != 0) return false;
    const auto again = ParseTableHeader(lines.line());
    if (!again || again->names != header_.names) return false;
    LineReader ahead = LineReader::FromText(lines.Peek(kHeaderAndRow));
    do {
      ahead.Advance();
    } while (!ahead.done() && std::ranges::none_of(ahead.line(), absl::ascii_isalnum));
    if (ahead.done()) return false;
    if (table_) {
      return table_->RunsOnTo(SplitCells(ahead.line(), header_.separator).value_or(Cells()),
                              position_ + 1);
    }
    PssmRow row;
    return ParsePlain(absl::StripAsciiWhitespace(ahead.line()), row).ok() &&
           row.position == position_ + 1;
  }

  // The footer, or whatever else follows the rows.
  void AddText(const LineReader& lines, std::string_view text) {
    // A comment, a spreadsheet's empty row, or the rule under a Markdown header.
    if (text.starts_with('#') || std::ranges::none_of(text, absl::ascii_isalnum)) return;
    text = text.substr(0, kLongestFooterLine);
    if (text_line_ == 0) {
      text_line_ = lines.line_number();
      text_ = text;
    }
    const std::string lower = absl::AsciiStrToLower(text);
    has_footer_ |= absl::StrContains(lower, "lambda");
    if (lambda_ != 0 || !lines.terminated() || !absl::StrContains(lower, "gapped") ||
        absl::StrContains(lower, "ungapped")) {
      return;
    }
    const char separator = header_.separator == '\t' ? ' ' : header_.separator;
    for (const std::string& cell : SplitCells(lower, separator).value_or(Cells()))
      lambda_ = ParseNumber(cell).value_or(lambda_);
  }

  absl::StatusOr<Protein> Finish(const LineReader& lines) && {
    if (protein_.scores.empty()) return lines.Error("the file is cut off before the first row");
    if (!std::ranges::is_sorted(header_.acids)) OrderColumns();
    if (table_) {
      ABSL_RETURN_IF_ERROR(table_->CheckOneProtein());
      protein_.residues = table_->Residues();
    }
    if (position_ + static_cast<int>(from_zero_) != protein_.length()) {
      protein_.cautions.push_back(
          {"missing-positions", absl::StrCat("positions are missing: ", protein_.length(),
                                             " rows, and the last is numbered ", position_)});
    }
    if (plain_ && header_.twice && !has_footer_) {
      protein_.cautions.push_back(
          {"no-footer", "the K and Lambda footer is missing, so the file may be cut off"});
    }
    return FinishProfile(std::move(protein_), IsOtherLambda(lambda_));
  }

 private:
  static constexpr size_t kLongestFooterLine = 100;

  // 20 percentages, the information content and the weight.
  int trailing_fields() const { return header_.twice ? 22 : 0; }

  void OrderColumns() {
    for (auto row = protein_.scores.begin(); row != protein_.scores.end(); row += kNumAminoAcids) {
      std::array<int8_t, kNumAminoAcids> ordered;
      for (int i = 0; i < kNumAminoAcids; ++i) ordered[header_.acids[i]] = row[i];
      std::ranges::copy(ordered, row);
    }
  }

  absl::Status ParsePlain(std::string_view text, PssmRow& row) const {
    if (!absl::ascii_isdigit(text.front()))
      return absl::InvalidArgumentError(
          absl::StrCat("found ", Excerpt(text), ", expected a position"));
    const int expected = trailing_fields();
    absl::Status status = ParsePssmRow(text, row);
    if (!status.ok() || row.trailing_fields == expected) return status;
    return absl::InvalidArgumentError(
        absl::StrCat("found ", 22 + row.trailing_fields, " fields, expected ", 22 + expected));
  }

  absl::Status ParseCells(std::string_view line, PssmRow& row) {
    const std::optional<Cells> cells = SplitCells(line, header_.separator);
    if (!cells) return absl::InvalidArgumentError("a quote is never closed");
    if (!table_) table_.emplace(header_, *cells);
    return table_->Parse(*cells, row);
  }

  const TableHeader& header_;
  bool plain_ = false;
  std::optional<TableRows> table_;
  Protein protein_;
  int64_t position_ = -1;
  int failed_scans_ = 0;
  bool from_zero_ = false;
  bool has_footer_ = false;
  double lambda_ = 0;
  int64_t text_line_ = 0;  // Of the first text after the header, or 0.
  std::string text_;
};

}  // namespace

bool HasRowOfNumbers(std::string_view line) {
  int numbers = 0;
  for (size_t i = 0; i < line.size(); ++i) {
    if (absl::ascii_isdigit(line[i]) && (i == 0 || !absl::ascii_isalnum(line[i - 1]))) ++numbers;
  }
  return numbers >= kNumAminoAcids - 2;
}

absl::StatusOr<Protein> ReadPssm(LineReader& lines) {
  const auto header = ParseTableHeader(lines.line());
  if (!header) return lines.Error("expected a PSSM's column names");
  MatrixBuilder matrix(*header);
  absl::Status status;
  for (lines.Advance(); !lines.done(); lines.Advance()) {
    std::string_view text = absl::StripAsciiWhitespace(lines.line());
    if (text.empty()) continue;
    const bool surely_row =
        matrix.plain() && absl::ascii_isdigit(text.front()) && text.size() > kNumAminoAcids;
    if (!surely_row) {
      if (AtNextRecord(lines)) {
        if (matrix.RunsOnPast(lines)) continue;
        break;
      }
      text = absl::StripAsciiWhitespace(lines.line());
    }
    if (!status.ok()) continue;
    if (surely_row || IsRow(text)) {
      status = matrix.AddRows(lines, text);
      continue;
    }
    const size_t joined = text.find('>');
    matrix.AddText(lines, text.substr(0, joined));
    // FASTA that `cat` has joined to a footer with no final newline.
    if (joined != std::string_view::npos && absl::ascii_isdigit(text[joined - 1])) {
      lines.Skip(lines.line().find('>'));
      break;
    }
  }
  ABSL_RETURN_IF_ERROR(lines.status());
  ABSL_RETURN_IF_ERROR(status);
  return std::move(matrix).Finish(lines);
}

}  // namespace bilayer
