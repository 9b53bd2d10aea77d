// Sums are kept in arrays, which vectors of unknown size cannot form.
#define HWY_DISABLED_TARGETS (HWY_ALL_SVE | HWY_RVV)

#include "core/models/matrix.h"

#include <algorithm>
#include <stdexcept>

// clang-format off
#define HWY_TARGET_INCLUDE "core/models/matrix.cc"
#include "hwy/foreach_target.h"
#include "hwy/highway.h"
// clang-format on

HWY_BEFORE_NAMESPACE();
namespace bilayer::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;
constexpr size_t kPanel = 32;

void DenseKernel(const float* panels, const Matrix& x, Matrix& y) {
  constexpr size_t kBlock = 6;  // Rows. Past the last, it is computed again.
  const hn::CappedTag<float, kPanel / 2> tag;
  const size_t lanes = hn::Lanes(tag), inputs = x.width;
  for (size_t column = 0; column < y.width; column += 2 * lanes) {
    const float* const weights = panels + column / kPanel * kPanel * (inputs + 1) + column % kPanel;
    for (size_t first = 0; first < x.count; first += kBlock) {
      const float* rows[kBlock];
      hn::Vec<decltype(tag)> lefts[kBlock], rights[kBlock];
      HWY_UNROLL(8)
      for (size_t r = 0; r < kBlock; ++r) {
        rows[r] = x[std::min(first + r, x.count - 1)];
        lefts[r] = hn::Load(tag, weights + inputs * kPanel);
        rights[r] = hn::Load(tag, weights + inputs * kPanel + lanes);
      }
      for (size_t i = 0; i < inputs; ++i) {
        const auto left = hn::Load(tag, weights + i * kPanel);
        const auto right = hn::Load(tag, weights + i * kPanel + lanes);
        HWY_UNROLL(8)
        for (size_t r = 0; r < kBlock; ++r) {
          lefts[r] = hn::MulAdd(hn::Set(tag, rows[r][i]), left, lefts[r]);
          rights[r] = hn::MulAdd(hn::Set(tag, rows[r][i]), right, rights[r]);
        }
      }
      const size_t room = y.width - column;
      HWY_UNROLL(8)
      for (size_t r = 0; r < kBlock; ++r) {
        float* const out = y[std::min(first + r, x.count - 1)] + column;
        hn::StoreN(lefts[r], tag, out, room);
        if (room > lanes) hn::StoreN(rights[r], tag, out + lanes, room - lanes);
      }
    }
  }
}

}  // namespace
}  // namespace bilayer::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace bilayer {

HWY_EXPORT(DenseKernel);

Matrix Matrix::Relu(Matrix x) {
  std::transform(x[0], x[x.count], x[0], [](float value) { return std::max(value, 0.0F); });
  return x;
}

Matrix Matrix::Scaled(const Matrix& x, double scale) {
  Matrix y(x.count, x.width);
  std::transform(x[0], x[x.count], y[0],
                 [by = static_cast<float>(scale)](float value) { return by * value; });
  return y;
}

Matrix Matrix::AddScaled(const Matrix& x, Matrix y, double scale) {
  if (x.width != y.width) throw std::invalid_argument("a layer is not as wide as the first");
  std::transform(x[0], x[x.count], y[0], y[0],
                 [by = static_cast<float>(scale)](float a, float b) { return a + by * b; });
  return y;
}

using HWY_NAMESPACE::kPanel;

DenseLayer::DenseLayer(std::span<const float> matrix, std::span<const float> bias)
    : inputs_(matrix.size() / bias.size()),
      outputs_(bias.size()),
      panels_(hwy::RoundUpTo(outputs_, kPanel) * (inputs_ + 1)) {
  for (size_t output = 0; output < hwy::RoundUpTo(outputs_, kPanel); ++output) {
    float* const first = &panels_[output / kPanel * kPanel * (inputs_ + 1) + output % kPanel];
    const size_t row = std::min(output, outputs_ - 1);
    for (size_t i = 0; i < inputs_; ++i) first[i * kPanel] = matrix[row * inputs_ + i];
    first[inputs_ * kPanel] = bias[row];
  }
}

Matrix DenseLayer::operator()(const Matrix& x) const {
  if (x.width != inputs_) throw std::invalid_argument("a layer does not fit the one before it");
  Matrix y(x.count, outputs_);
  HWY_DYNAMIC_DISPATCH(DenseKernel)(&panels_[0], x, y);
  return y;
}

}  // namespace bilayer
#endif
