#include "core/training/adamw.h"

#include <ATen/ATen.h>
#include <c10/core/GradMode.h>

namespace bilayer {

AdamW::AdamW(const Tensors& weights, double weight_decay) {
  groups_[1].weight_decay = weight_decay;
  const at::Tensor& step = state_["step"] = at::zeros({1}, weights.begin()->second.options());
  for (const auto& [name, weight] : weights) {
    Group& group = groups_[weight.dim() > 1 ? 1 : 0];
    group.means.push_back(state_["mean." + name] = at::zeros_like(weight));
    group.squares.push_back(state_["square." + name] = at::zeros_like(weight));
    group.weights.push_back(state_["weight." + name] = weight.requires_grad_());
    group.steps.push_back(step);
  }
}

void AdamW::Step(double rate) {
  const c10::NoGradGuard no_gradients;
  state_["step"].add_(1);
  for (Group& group : groups_) {
    std::vector<at::Tensor> gradients;
    for (at::Tensor& weight : group.weights) {
      gradients.push_back(weight.grad().defined() ? weight.grad() : at::zeros_like(weight));
      weight.mutable_grad().reset();
    }
    if (gradients.empty()) continue;
    at::_fused_adamw_(group.weights, gradients, group.means, group.squares, {}, group.steps, rate,
                      /*beta1=*/0.9, /*beta2=*/0.999, group.weight_decay, /*eps=*/1e-8,
                      /*amsgrad=*/false, /*maximize=*/false);
  }
}

}  // namespace bilayer
