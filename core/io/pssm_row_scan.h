// Reads runs of a PSSM's rows a vector of bytes at a time, where PSI-BLAST has aligned them.

#pragma once

#include <cstdint>
#include <string_view>

#include "core/io/protein.h"

namespace bilayer {

struct ScannedRows {
  int rows = 0;
  size_t bytes = 0;  // With their line ends.
};

// Appends the residues and scores of the lines that `text` starts with, for as long as they are
// numbered on from `position`, have their scores in fields of three or four bytes, and
// have `trailing_fields` more. It reads them as ParsePssmRow() would, and leaves to that any other
// row, right or wrong, those near the end of `text`, and those past kMaxResidues.
ScannedRows ScanAlignedRows(std::string_view text, int64_t position, int trailing_fields,
                            Protein& protein);

}  // namespace bilayer
