// The little arithmetic that DRHGNN's layers do on a CPU. On a batch of queries, LibTorch would
// take several times as long to call its kernels as they take.

#pragma once

#include <span>
#include <vector>

#include "core/hypergraph/large_array.h"

namespace bilayer {

// A row of numbers for each protein.
struct Matrix {
  Matrix(size_t rows, size_t columns) : count(rows), width(columns), values(rows * columns) {}

  float* operator[](size_t row) { return &values[row * width]; }
  const float* operator[](size_t row) const { return &values[row * width]; }

  static Matrix Relu(Matrix x);
  static Matrix Scaled(const Matrix& x, double scale);
  // x + `scale` y
  static Matrix AddScaled(const Matrix& x, Matrix y, double scale);

  size_t count, width;
  LargeArray<float> values;
};

// x `matrix`^T + `bias`. A row's result does not depend on the others. Immutable and thread-safe.
class DenseLayer {
 public:
  // `matrix` has a row for each of `bias`.
  DenseLayer(std::span<const float> matrix, std::span<const float> bias);

  Matrix operator()(const Matrix& x) const;

 private:
  size_t inputs_, outputs_;
  // By panel of outputs, then input, then output. The bias is one more input.
  LargeArray<float> panels_;
};

}  // namespace bilayer
