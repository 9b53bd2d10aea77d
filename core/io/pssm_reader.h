// Reads PSI-BLAST's ASCII PSSM, as written by blastpgp, old BLAST+ and current BLAST+, in the full
// and the scores-only layout.

#pragma once

#include <string_view>

#include "absl/status/statusor.h"
#include "core/io/line_reader.h"
#include "core/io/protein.h"

namespace bilayer {

// Whether `line` names a matrix's columns: the 20 amino acids in any order, once or twice.
bool IsPssmHeader(std::string_view line);

// Reads the matrix whose header `lines` is on. Whether or not that succeeds, `lines` is left on the
// next record or at the end. Errors name the line and the cause.
absl::StatusOr<Protein> ReadPssm(LineReader& lines);

}  // namespace bilayer
