// AdamW on LibTorch's fused kernel, with state that a checkpoint can hold.

#pragma once

#include "core/models/tensors.h"

namespace bilayer {

struct AdamWOptions {
  double weight_decay = 0;  // For matrices and filters only.
  double beta2 = 0.999;
  double max_gradient_norm = 0;  // 0 for no clipping.
};

class AdamW {
 public:
  // Shares `weights`, and makes them require gradients.
  AdamW(const Tensors& weights, const AdamWOptions& options);

  // Applies and clears the weights' gradients.
  void Step(double rate);

  // The weights and moments, shared. Copying into them restores a run.
  const Tensors& state() const { return state_; }

 private:
  struct Group {
    double weight_decay = 0;
    std::vector<at::Tensor> weights, gradients, means, squares, steps;
  };

  const AdamWOptions options_;
  Tensors state_;
  std::array<Group, 2> groups_;
};

}  // namespace bilayer
