#include "core/models/frozen_drhgnn.h"

#include <ATen/ATen.h>

namespace bilayer {

References::References(std::span<const Codes> codes, const HgnnShape& shape, at::Device device,
                       NeighbourLists stored)
    : lists(stored.radii.defined() ? std::move(stored)
                                   : FindNeighbours(codes, shape.Descriptors(), shape.k)),
      graph(lists.neighbours, device) {}

std::vector<Placement> References::Place(const NeighbourIndex& index,
                                         std::span<const Codes> queries) const {
  return index.Place(
      queries, static_cast<int>(lists.neighbours.size(2)),
      {lists.radii.const_data_ptr<int32_t>(), static_cast<size_t>(lists.radii.numel())});
}

std::vector<at::Tensor> ReferenceStates(const DrhgnnLayers& layers, const Hypergraph& graph,
                                        at::Tensor input) {
  std::vector<at::Tensor> states;
  layers.Forward(std::move(input), [&](const at::Tensor& h) {
    states.push_back(h);
    return graph.Propagate(h);
  });
  return states;
}

FrozenDrhgnn::FrozenDrhgnn(const HgnnShape& shape, Tensors weights, const Hypergraph& graph,
                           std::span<const Codes> codes)
    : weights_(std::move(weights)),
      layers_(shape, weights_),
      frozen_(graph.Freeze(at::cat(ReferenceStates(layers_, graph, Input(codes)), 1))) {}

at::Tensor FrozenDrhgnn::Input(std::span<const Codes> codes) const {
  return DrhgnnInput(weights_, CodesAs(codes, Get(weights_, "input.bias").device()));
}

at::Tensor FrozenDrhgnn::Logits(std::span<const Codes> codes, const Attachment& attachment) const {
  const auto upload = [&](const auto& values) {
    return at::tensor(at::ArrayRef(values)).to(frozen_.device());
  };
  const at::Tensor self_weights = upload(attachment.self_weights).unsqueeze(1);
  const at::Tensor context = SumRows(frozen_, upload(attachment.rows), upload(attachment.starts),
                                     upload(attachment.weights));
  int64_t end = 0;
  return layers_.Forward(Input(codes), [&](const at::Tensor& h) {
    end += h.size(1);
    return at::addcmul(context.slice(1, end - h.size(1), end), self_weights, h);
  });
}

}  // namespace bilayer
