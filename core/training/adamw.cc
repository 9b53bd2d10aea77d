#include "core/training/adamw.h"

#include <ATen/ATen.h>
#include <c10/core/GradMode.h>

namespace bilayer {

AdamW::AdamW(const Tensors& weights, const AdamWOptions& options) : options_(options) {
  groups_[1].weight_decay = options.weight_decay;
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
  std::vector<at::Tensor> all;
  for (Group& group : groups_) {
    group.gradients.clear();
    for (at::Tensor& weight : group.weights) {
      group.gradients.push_back(std::exchange(weight.mutable_grad(), {}));
      all.push_back(group.gradients.back());
    }
  }
  std::optional<at::Tensor> divisor;
  if (options_.max_gradient_norm > 0) {
    divisor = (at::stack(at::_foreach_norm(all)).norm() / options_.max_gradient_norm).clamp_min(1);
  }
  for (const Group& group : groups_) {
    if (group.weights.empty()) continue;
    at::_fused_adamw_(group.weights, group.gradients, group.means, group.squares, {}, group.steps,
                      rate,
                      /*beta1=*/0.9, options_.beta2, group.weight_decay, /*eps=*/1e-8,
                      /*amsgrad=*/false, /*maximize=*/false, divisor);
  }
}

}  // namespace bilayer
