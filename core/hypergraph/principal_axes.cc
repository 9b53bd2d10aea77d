// One step of subspace iteration, on a sample of the points and starting from some of them. Its two
// large products are of bytes, which makes it quick enough to do at every load.

#include "core/hypergraph/principal_axes.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

namespace bilayer {
namespace {

// A row for each of `left`, of its dot products with each of `right`.
std::vector<float> Products(const Points& left, const Points& right) {
  const PackedPoints packed(right, Measure::kDot);
  std::vector<int32_t> dots(left.count * packed.width());
  packed.Compare(left, dots.data());
  std::vector<float> products(left.count * right.count);
  for (size_t row = 0; row < left.count; ++row)
    std::copy_n(&dots[row * packed.width()], right.count, &products[row * right.count]);
  return products;
}

// Several sums at once, in a fixed order, vectorise.
float Dot(const float* a, const float* b, size_t size) {
  std::array<float, 16> sums{};
  size_t i = 0;
  for (; i + sums.size() <= size; i += sums.size()) {
    for (size_t j = 0; j < sums.size(); ++j) sums[j] += a[i + j] * b[i + j];
  }
  for (; i < size; ++i) sums[0] += a[i] * b[i];
  return std::accumulate(sums.begin(), sums.end(), 0.0F);
}

// Gram and Schmidt's method. A row that adds no direction becomes zeros.
void MakeOrthonormal(std::span<float> rows, size_t width) {
  for (size_t start = 0; start < rows.size(); start += width) {
    float* const row = &rows[start];
    const float before = Dot(row, row, width);
    for (const float* other = rows.data(); other != row; other += width) {
      const float shared = Dot(row, other, width);
      for (size_t i = 0; i < width; ++i) row[i] -= shared * other[i];
    }
    const float after = Dot(row, row, width);
    const float scale = after > 1e-8F * before ? 1 / std::sqrt(after) : 0;
    for (size_t i = 0; i < width; ++i) row[i] *= scale;
  }
}

// Each row is scaled to fill a byte's range.
std::vector<int8_t> Rounded(std::span<const float> rows, size_t width) {
  std::vector<int8_t> bytes(rows.size());
  for (size_t start = 0; start < rows.size(); start += width) {
    const auto [least, most] = std::ranges::minmax(rows.subspan(start, width));
    const float scale = 127 / std::max({-least, most, 1e-20F});
    for (size_t i = start; i < start + width; ++i)
      bytes[i] = static_cast<int8_t>(rows[i] * scale + std::copysign(0.5F, rows[i]));
  }
  return bytes;
}

}  // namespace

std::vector<int8_t> PrincipalAxes(const Points& points, size_t count) {
  constexpr size_t kMostSampled = 2048;
  const size_t dimensions = points.dimensions, every = (points.count - 1) / kMostSampled + 1;
  const Points sample{points.first, points.count / every, dimensions, points.stride * every};
  std::vector<int8_t> transposed(dimensions * sample.count);
  constexpr size_t kTile = 32;
  for (size_t first = 0; first < sample.count; first += kTile) {
    for (size_t d = 0; d < dimensions; ++d) {
      for (size_t p = first; p < std::min(first + kTile, sample.count); ++p)
        transposed[d * sample.count + p] = sample[p][d];
    }
  }
  const Points starts{sample.first, count, dimensions, sample.count / count * sample.stride};
  const std::vector<int8_t> along = Rounded(Products(starts, sample), sample.count);
  std::vector<float> axes =
      Products({along.data(), count, sample.count}, {transposed.data(), dimensions, sample.count});
  MakeOrthonormal(axes, dimensions);
  return Rounded(axes, dimensions);
}

}  // namespace bilayer
