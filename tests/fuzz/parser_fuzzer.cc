// Fuzzes the parser that BILAYER_FUZZ_TARGET names. Formats are told by content, so every file goes
// through RecordReader, and only those of the target's format join its corpus.

#include <cstdio>
#include <cstdlib>
#include <set>

#include "core/io/alignment_reader.h"
#include "core/io/format.h"
#include "core/io/labels.h"
#include "core/io/record_reader.h"
#include "core/io/table_header.h"
#include "core/io/type_names.h"
#include "core/training/aaindex.h"
#include "memory_file.h"

namespace bilayer {
namespace {

void Require(bool holds, const char* what) {
  if (holds) return;
  std::fprintf(stderr, "expected that %s\n", what);
  std::abort();
}

// The target that the first record belongs to. Text with no record is FASTA's.
std::string_view TargetOf(std::string_view text) {
  LineReader lines = LineReader::FromText(text);
  while (!lines.done() && !FormatAt(lines)) lines.Advance();
  switch (FormatAt(lines).value_or(Format::kFasta)) {
    case Format::kFasta:
      return AtA3m(lines, /*declared=*/true) ? "a3m" : "fasta";
    case Format::kMatrix:
      return ParseTableHeader(lines.line())->plain ? "pssm" : "table";
    case Format::kCheckpoint:
      return "checkpoint";
    case Format::kMtx:
      return "mtx";
    case Format::kStockholm:
      break;
  }
  return "stockholm";
}

void ReadRecords(std::string_view text) {
  RecordReader reader = RecordReader::FromText("a", text);
  RecordReader file = RecordReader::FromFile(WriteMemoryFile(text));
  const bool gzip = text.starts_with("\x1F\x8B");
  int64_t records = 0, residues = 0;
  bool ended = false;
  while (const std::optional<Record> record = reader.Next()) {
    Require(!ended && record->index == records++, "records are numbered up to the last");
    Require(records <= std::ssize(text) + 1, "every record uses up some text");
    ended = record->last;
    const Record twin = file.Next().value_or(Record());
    Require(gzip || (twin.status == record->status && twin.last == record->last &&
                     twin.protein.residues == record->protein.residues &&
                     twin.protein.scores == record->protein.scores),
            "a file reads as its bytes do");
    if (!record->status.ok()) continue;
    Require(!record->id.empty() && CheckProtein(record->protein).ok(), "a good record is whole");
    residues += record->protein.length();
  }
  Require(ended, "every input has a last record");
  Require(2 * RecordReader::EstimateResidues(text) >= residues, "the estimate is not far too low");
}

void ReadLabelTable(std::string_view text) {
  std::set<std::string> labels;
  for (const LabelRow& row : ReadLabels(WriteMemoryFile(text)).value_or(std::vector<LabelRow>()))
    labels.insert(row.label);
  const std::vector<std::string> classes = {"Type I", "multi-pass", "GPI"};
  AreMembraneTypes(labels);
  for (const std::string& label : labels) {
    const std::string match = MatchClass(label, classes);
    Require(TypeName(match) == TypeName(label), "a label is never taken for another type");
  }
}

}  // namespace
}  // namespace bilayer

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  static const char* const kTarget = std::getenv("BILAYER_FUZZ_TARGET");
  const std::string_view text(reinterpret_cast<const char*>(data), size);
  if (kTarget != nullptr && kTarget == std::string_view("labels")) {
    bilayer::ReadLabelTable(text);
    return 0;
  }
  if (kTarget != nullptr && kTarget == std::string_view("aaindex")) {
    const auto indices = bilayer::ReadAaindex(bilayer::LineReader::FromText(text));
    bilayer::Require(!indices.ok() || !indices->empty(), "a good file has an index");
    return 0;
  }
  bilayer::ReadRecords(text);
  return kTarget == nullptr || bilayer::TargetOf(text) == kTarget ? 0 : -1;
}
