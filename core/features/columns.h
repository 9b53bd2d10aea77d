// What the descriptor kernels share. Private to core/features.

#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "hwy/aligned_allocator.h"

namespace bilayer::features {

// Kernels use vectors of at most this many floats.
inline constexpr int kMaxLanes = 16;

// Equally long runs of floats, so that kernels vectorise along the protein. Each starts on a vector
// boundary and has zeros before and after it, so that loops need no special first or last step.
class Columns {
 public:
  static constexpr int kZerosBefore = kMaxLanes;
  static constexpr int kZerosAfter = 3 * kMaxLanes;

  // The values themselves start undefined.
  Columns(int count, int length);

  int length() const { return length_; }
  float* operator[](int column) { return &values_[kZerosBefore + column * stride_]; }
  const float* operator[](int column) const { return &values_[kZerosBefore + column * stride_]; }
  std::ptrdiff_t stride() const { return stride_; }

 private:
  int length_;
  std::ptrdiff_t stride_;
  hwy::AlignedFreeUniquePtr<float[]> values_;
};

// Each writes its descriptor's values to `out`. `profile` has a column for each amino acid.
void Dct(const Columns& profile, float* out);
void Dwt(const Columns& profile, float* out);
void Hog(const Columns& profile, float* out);
void PsePssm(const Columns& profile, float* out);
void AvBlock(const Columns& profile, float* out);

}  // namespace bilayer::features
