#include "core/io/record_reader.h"

#include <algorithm>
#include <array>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "core/io/fasta_reader.h"
#include "core/io/pssm_reader.h"

namespace bilayer {

std::string IdFromPath(std::string_view path) {
  static constexpr auto kExtensions = std::to_array<std::string_view>(
      {"gz",  "pssm",  "ascii_pssm", "ascii", "mat", "mtx", "asn", "chk", "txt", "csv",
       "tsv", "fasta", "fas",        "fa",    "faa", "fsa", "seq", "a3m", "sto", "hhm"});
  if (path == "-") return "stdin";
  std::string_view name = path.substr(path.rfind('/') + 1);
  for (size_t dot = name.rfind('.'); dot != std::string_view::npos && dot > 0;
       dot = name.rfind('.')) {
    if (std::ranges::count(kExtensions, absl::AsciiStrToLower(name.substr(dot + 1))) == 0) break;
    name = name.substr(0, dot);
  }
  return std::string(name);
}

int64_t RecordReader::EstimateResidues(std::string_view text) {
  constexpr int64_t kBytesPerRow = 90;  // In the scores-only layout.
  constexpr size_t kStart = 4096;
  RecordReader reader = FromText("", text.substr(0, kStart));
  const bool is_pssm = reader.FindStart().ok() && !reader.is_fasta_;
  return std::ssize(text) / (is_pssm ? kBytesPerRow : 1);
}

RecordReader::RecordReader(std::string_view name, LineReader lines)
    : source_(name), lines_(std::move(lines)) {}

RecordReader RecordReader::FromFile(const std::string& path) {
  return {path, LineReader::FromFile(path)};
}

RecordReader RecordReader::FromText(std::string_view name, std::string_view text) {
  return {name, LineReader::FromText(text)};
}

absl::Status RecordReader::FindStart() {
  constexpr int kMostTitleLines = 100;
  const int64_t start = lines_.line_number();
  is_fasta_ = false;
  absl::Status unknown;
  bool only_comments = true;
  for (; !lines_.done() && lines_.line_number() < start + kMostTitleLines; lines_.Advance()) {
    const std::string_view text = absl::StripAsciiWhitespace(lines_.line());
    if (IsPssmHeader(text)) return absl::OkStatus();
    // Other formats hold FASTA after a heading of their own, so only comments may come first.
    is_fasta_ = only_comments && IsFastaHeader(text);
    if (is_fasta_) return absl::OkStatus();
    only_comments &= IsFastaComment(text);
    if (text.empty()) continue;
    unknown.Update(
        lines_.Error(absl::StrCat("not FASTA or a PSI-BLAST ASCII PSSM: found ", Excerpt(text),
                                  ", and then no PSSM column names; FASTA starts with '>'")));
  }
  if (!lines_.status().ok()) return lines_.status();
  return unknown.ok() ? absl::InvalidArgumentError("line 1: the file is empty") : unknown;
}

std::optional<Record> RecordReader::Next() {
  if (finished_) return std::nullopt;
  Record record{.source = source_, .index = count_++};
  record.status = FindStart();
  if (record.status.ok()) {
    const int64_t first_line = lines_.line_number();
    if (is_fasta_) record.id = FastaId(lines_.line());
    absl::StatusOr<Protein> protein = is_fasta_ ? ReadFasta(lines_) : ReadPssm(lines_);
    record.status = protein.ok() ? CheckProtein(*protein) : protein.status();
    if (protein.ok()) {
      record.protein = *std::move(protein);
      if (absl::IsInvalidArgument(record.status))
        record.status = ErrorAtLine(first_line, record.status.message());
    }
    record.last = lines_.done();
  }
  if (record.id.empty()) {
    record.id = IdFromPath(source_);
    if (record.index > 0 || !record.last) absl::StrAppend(&record.id, "#", record.index + 1);
  }
  finished_ = record.last;
  return record;
}

std::optional<Record> MultiFileReader::Next() {
  std::optional<Record> record = reader_ ? reader_->Next() : std::nullopt;
  if (!record && next_file_ < files_.size()) {
    record = reader_.emplace(RecordReader::FromFile(files_[next_file_++])).Next();
  }
  if (record) ++count_;
  return record;
}

int64_t MultiFileReader::CountAll() {
  while (Next()) {
  }
  return count_;
}

}  // namespace bilayer
