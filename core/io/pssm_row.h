// Splits one row of PSI-BLAST's ASCII PSSM into its fields.

#pragma once

#include <array>
#include <cstdint>
#include <string_view>

#include "absl/status/status.h"
#include "core/io/protein.h"

namespace bilayer {

struct PssmRow {
  int64_t position = 0;
  char residue = 0;                             // Upper case, or '*'.
  std::array<int8_t, kNumAminoAcids> scores{};  // In the file's column order.
  int trailing_fields = 0;                      // Percentages, information and weight.
};

// blastpgp widens rows that hold -10 or less, and old BLAST+ lets numbers touch ("-7-10-10"), so
// neither offsets nor blanks delimit scores: one starts at each blank or minus sign. "-I", NCBI's
// minus infinity, becomes -128. `line` starts at the position's first digit.
absl::Status ParsePssmRow(std::string_view line, PssmRow& row);

}  // namespace bilayer
