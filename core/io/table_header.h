// Finds the amino acids among the column names of a table of scores.

#pragma once

#include <array>
#include <memory>
#include <string_view>

#include "core/io/cells.h"
#include "core/io/protein.h"

namespace bilayer {

struct TableHeader {
  char separator = ' ';  // As for SplitCells().
  Cells names;
  // For each column of scores, from left to right: its place in `names`, and in kAminoAcids.
  std::array<size_t, kNumAminoAcids> cells{};
  std::array<int, kNumAminoAcids> acids{};
  // Whether the amino acids are named twice, as PSI-BLAST does for its percentages.
  bool twice = false;
  // Whether it names nothing else and has only blanks between, as PSI-BLAST's does.
  bool plain = false;
};

// Null unless `line` names all 20 amino acids. It is quick to say no.
std::shared_ptr<const TableHeader> ParseTableHeader(std::string_view line);

// The upper-case letter for a one- or three-letter code in any case, or 0.
char ResidueFromCode(std::string_view code);

}  // namespace bilayer
