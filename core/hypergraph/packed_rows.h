// Weighted sums of a table's rows, on the CPU.

#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "core/hypergraph/large_array.h"

namespace bilayer {

// Gathering rows takes as long as fetching them from memory, so each value is held in a byte,
// which is right to within 1 part in 254 of its row's largest. Const methods are thread-safe.
class PackedRows {
 public:
  // Each row must be set before it is summed.
  PackedRows(size_t rows, size_t width);

  size_t width() const { return width_; }

  void Set(size_t row, const float* values);
  // Writes a row to `out` for each of `starts`: the sum of the run of `rows` from there to the next
  // start, each times its weight.
  void Sum(std::span<const int64_t> rows, std::span<const int64_t> starts, const float* weights,
           float* out) const;

 private:
  size_t width_;
  LargeArray<int8_t> values_;
  std::vector<float> steps_;  // What 1 stands for in each row.
};

}  // namespace bilayer
