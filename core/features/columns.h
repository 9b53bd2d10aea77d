// What the descriptor kernels share. Private to core/features.

#pragma once

// The kernels keep vectors in arrays and structs, so those must have a known size, and several
// lanes.
#define HWY_DISABLED_TARGETS (HWY_SCALAR | HWY_ALL_SVE | HWY_RVV)

#include <array>
#include <cstddef>
#include <cstdint>
#include <memory_resource>
#include <span>

#include "core/io/protein.h"
#include "hwy/base.h"

namespace bilayer::features {

// Kernels use vectors of at most this many floats.
inline constexpr std::ptrdiff_t kMaxLanes = 16;

using Memory = std::pmr::monotonic_buffer_resource;

// Equally long runs of floats, so that kernels vectorise along the protein. Each starts on a vector
// boundary and has zeros before and after it, so that loops need no special first or last step.
class Columns {
 public:
  static constexpr std::ptrdiff_t kZerosBefore = 2 * kMaxLanes;
  static constexpr std::ptrdiff_t kZerosAfter = 2 * kMaxLanes;

  // The values themselves start undefined. They last until `memory` is released.
  Columns(int count, int length, Memory& memory)
      : length_(length),
        // An odd number of cache lines spreads the columns over the cache's sets.
        stride_(((length + kZerosAfter + kMaxLanes - 1) / kMaxLanes | 1) * kMaxLanes),
        values_(static_cast<float*>(memory.allocate(
            (kZerosBefore + count * stride_) * sizeof(float), kMaxLanes * sizeof(float)))) {
    hwy::ZeroBytes<kZerosBefore * sizeof(float)>(values_);
    constexpr std::ptrdiff_t kTail = 2 * kMaxLanes + kZerosAfter;
    for (int c = 0; c < count; ++c)
      hwy::ZeroBytes<kTail * sizeof(float)>((*this)[c] + stride_ - kTail);
  }

  int length() const { return length_; }
  float* operator[](int column) { return &values_[kZerosBefore + column * stride_]; }
  const float* operator[](int column) const { return &values_[kZerosBefore + column * stride_]; }
  std::ptrdiff_t stride() const { return stride_; }

 private:
  int length_;
  std::ptrdiff_t stride_;
  float* values_;
};

using Scores = std::span<const int8_t>;  // As in Protein.
using Means = std::array<float, kNumAminoAcids>;

// One for each amino acid.
Columns ToColumns(Scores scores, Memory& memory);

// Each writes its descriptor's values to `out`. AvBlock has the sums for the columns' means at
// hand.
Means AvBlock(Scores scores, float* out);
void Dct(const Columns& scores, const Means& means, Memory& memory, float* out);
void Dwt(Scores scores, const Means& means, Memory& memory, float* out);
void Hog(const Columns& scores, Memory& memory, float* out);
void PsePssm(Columns& scores, float* out);  // It writes over `scores`.

}  // namespace bilayer::features
