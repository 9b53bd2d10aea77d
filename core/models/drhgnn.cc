#include "core/models/drhgnn.h"

#include <ATen/ATen.h>

#include <cmath>

#include "absl/strings/str_cat.h"

namespace bilayer {

Tensors InitDrhgnn(const DrhgnnShape& shape, int classes) {
  Tensors weights;
  AddLinear("input", kNumFeatures, shape.hidden, weights);
  for (int layer = 0; layer < shape.layers; ++layer) {
    AddLinear(absl::StrCat("layer", layer), shape.hidden, shape.hidden, weights);
  }
  AddLinear("output", shape.hidden, classes, weights);
  return weights;
}

at::Tensor DrhgnnForward(const DrhgnnShape& shape, const Tensors& weights, const at::Tensor& x,
                         absl::FunctionRef<at::Tensor(int, const at::Tensor&)> propagate,
                         double dropout) {
  const at::Tensor initial = Linear(weights, "input", Dropout(x, dropout)).relu();
  at::Tensor h = initial;
  for (int layer = 0; layer < shape.layers; ++layer) {
    const at::Tensor z = at::lerp(propagate(layer, h), initial, shape.alpha);
    const double beta = std::log(shape.lambda / (layer + 1) + 1);
    h = at::lerp(z, Linear(weights, absl::StrCat("layer", layer), z), beta).relu();
  }
  return Linear(weights, "output", Dropout(h, dropout));
}

at::Tensor CodesView(std::span<const Codes> codes) {
  return at::from_blob(const_cast<Codes*>(codes.data()), {std::ssize(codes), kNumFeatures},
                       at::kChar);
}

at::Tensor Dequantise(std::span<const Codes> codes, at::Device device) {
  return CodesView(codes).to(device).to(at::kFloat).mul_(1 / kStepsPerDeviation);
}

References::References(std::span<const Codes> codes, int k, at::Device device,
                       NeighbourLists stored)
    : index(codes),
      lists(stored.radii.defined() ? std::move(stored) : FindNeighbours(index, codes, k)),
      graph(lists.neighbours, device) {}

std::vector<Placement> References::Place(std::span<const Codes> queries) const {
  return index.Place(
      queries, static_cast<int>(lists.neighbours.size(2)),
      {lists.radii.const_data_ptr<int32_t>(), static_cast<size_t>(lists.radii.numel())});
}

FrozenDrhgnn::FrozenDrhgnn(const DrhgnnShape& shape, Tensors weights, const Hypergraph& graph,
                           const at::Tensor& x)
    : shape_(shape), weights_(std::move(weights)), graph_(graph) {
  std::vector<at::Tensor> states;
  DrhgnnForward(shape_, weights_, x, [&](int, const at::Tensor& h) {
    states.push_back(h);
    return graph.Propagate(h);
  });
  frozen_ = graph.Freeze(at::cat(states, 1));
}

at::Tensor FrozenDrhgnn::Logits(const at::Tensor& x, std::span<const Placement> placements) const {
  const Attachment attachment = graph_.Attach(placements, frozen_);
  return DrhgnnForward(shape_, weights_, x, [&](int64_t layer, const at::Tensor& h) {
    return at::addcmul(attachment.context.narrow(1, layer * h.size(1), h.size(1)),
                       attachment.self_weight, h);
  });
}

}  // namespace bilayer
