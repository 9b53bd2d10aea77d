// Reads protein FASTA.

#pragma once

#include <string>
#include <string_view>

#include "absl/status/statusor.h"
#include "core/io/line_reader.h"
#include "core/io/protein.h"

namespace bilayer {

bool IsFastaHeader(std::string_view line);
// Whether `line` is blank, or starts with one of # ; !
bool IsFastaComment(std::string_view line);
// The header's first word, whole.
std::string FastaId(std::string_view header);

// Reads the record whose header `lines` is on. Whether or not that succeeds, `lines` is left on the
// next header or at the end.
absl::StatusOr<Protein> ReadFasta(LineReader& lines);

}  // namespace bilayer
