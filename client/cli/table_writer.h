// Writes tables as TSV, CSV or JSON Lines, so that users' text stays text.

#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/status.h"
#include "client/cli/output_file.h"

namespace bilayer {

enum class Format : uint8_t { kTsv, kCsv, kJsonl };

inline constexpr auto kFormatNames = std::to_array<std::string_view>({"tsv", "csv", "jsonl"});

// In TSV and CSV, control characters are written as \t, \n, \r or \xNN, text that a spreadsheet
// would run as a formula gets a leading apostrophe, and a cell with a quote or the separator is
// quoted. Not thread-safe.
//
//   TableWriter table(out, Format::kTsv, {"id", "length"});
//   ABSL_RETURN_IF_ERROR(table.Text("P1").Integer(120).EndRow());
class TableWriter {
 public:
  TableWriter(OutputFile& out, Format format, const std::vector<std::string>& columns);

  TableWriter& Text(std::string_view text);
  TableWriter& Integer(int64_t value);
  TableWriter& Fixed(double value);  // With six decimals.
  TableWriter& Exact(float value);   // With the fewest digits that read back as `value`.
  TableWriter& Empty();              // null in JSON.

  // Writes the row. The header goes out with the first.
  absl::Status EndRow();
  // The same, but the row may wait for OutputFile::Flush().
  absl::Status HoldRow();

 private:
  TableWriter& Raw(std::string_view cell);
  absl::Status End(absl::Status (OutputFile::*write)(std::string_view));

  OutputFile& out_;
  Format format_;
  std::vector<std::string> keys_;  // For JSON: each column's name, quoted.
  size_t column_ = 0;
  std::string pending_;
};

}  // namespace bilayer
