// Finds how well a sequence aligns to known proteins of each class: exact 5-mer seeds, extended
// both ways without gaps on BLOSUM62 until the score falls 20 below its best.

#pragma once

#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

namespace bilayer {

// Immutable and thread-safe. A search is linear in the query's length.
class HomologyIndex {
 public:
  // Ends each protein in `codes`.
  static constexpr uint8_t kEnd = 21;

  // Appends a protein's ResidueCode()s and kEnd.
  static void Encode(std::string_view residues, std::vector<uint8_t>& codes);

  // `codes` is Encode() of each protein, and `types` has a class for each.
  HomologyIndex(std::span<const uint8_t> codes, std::vector<int32_t> types);

  // Raises each class's entry in `best` to the score of its best alignment.
  void Search(std::string_view residues, std::span<int> best) const;

 private:
  std::vector<uint8_t> codes_;  // With one more kEnd in front.
  std::vector<int32_t> types_;
  std::vector<int32_t> ends_;       // Of each protein in `codes_`.
  std::vector<int32_t> buckets_;    // Where each 5-mer starts in `positions_`.
  std::vector<int32_t> positions_;  // In `codes_`.
};

}  // namespace bilayer
