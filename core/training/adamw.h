// AdamW on LibTorch's fused kernel, with state that a checkpoint can hold.

#pragma once

#include "core/models/tensors.h"

namespace bilayer {

class AdamW {
 public:
  // Shares `weights`, and makes them require gradients.
  AdamW(const Tensors& weights, double weight_decay);

  // Applies and clears the weights' gradients. Biases and gains do not decay.
  void Step(double rate);

  // The weights and moments, shared. Copying into them restores a run.
  const Tensors& state() const { return state_; }

 private:
  struct Group {
    double weight_decay = 0;
    std::vector<at::Tensor> weights, means, squares, steps;
  };

  Tensors state_;
  std::array<Group, 2> groups_;
};

}  // namespace bilayer
