#include "core/hypergraph/hypergraph.h"

#include <ATen/ATen.h>
#include <torch/csrc/autograd/custom_function.h>

#include <cmath>

#include "core/hypergraph/parallel.h"
#include "core/hypergraph/propagate.h"

namespace bilayer {

at::Tensor SumRows(const at::Tensor& table, const at::Tensor& rows, const at::Tensor& starts,
                   const std::optional<at::Tensor>& weights) {
  return std::get<0>(at::embedding_bag(table, rows, starts, /*scale_grad_by_freq=*/false,
                                       /*mode=*/0, /*sparse=*/false, weights));
}

NeighbourLists FindNeighbours(std::span<const Codes> references, std::vector<Descriptor> spaces,
                              int k) {
  const int64_t size = std::ssize(references), descriptors = std::ssize(spaces);
  const NeighbourIndex index(references, std::move(spaces), Search::kExhaustive);
  NeighbourLists lists{at::empty({descriptors, size, k}, at::kInt),
                       at::empty({descriptors, size}, at::kInt)};
  auto neighbours = lists.neighbours.accessor<int32_t, 3>();
  auto radii = lists.radii.accessor<int32_t, 2>();
  ParallelFor(size, 64, [&](int64_t begin, int64_t end) {
    std::vector<Placement> found = index.Place(references.subspan(begin, end - begin), k + 1, {});
    for (int64_t v = begin; v < end; ++v) {
      for (int d = 0; d < descriptors; ++d) {
        const Neighbour* next = &found[v - begin].nearest[static_cast<size_t>(d) * (k + 1)];
        for (int i = 0; i < k; ++i, ++next) {
          if (next->index == v) ++next;
          neighbours[d][v][i] = next->index;
          radii[d][v] = next->distance;
        }
      }
    }
  });
  return lists;
}

Hypergraph::Hypergraph(const at::Tensor& neighbours, at::Device device)
    : descriptors_(static_cast<int>(neighbours.size(0))),
      size_(neighbours.size(1)),
      k_(neighbours.size(2)) {
  const at::Tensor centres = at::arange(size_).view({1, size_, 1}).expand({descriptors_, -1, -1});
  const at::Tensor members = at::cat({centres, neighbours.to(at::kLong)}, 2).flatten();
  const at::Tensor counts = at::bincount(members, {}, size_);
  scale_ = (counts + descriptors_).to(at::kFloat).rsqrt().unsqueeze(1).to(device);
  members_ = members.to(device);
  member_starts_ = at::arange(0, members.size(0), k_ + 1).to(device);
  if (device.is_cpu()) return;
  edges_ =
      members.argsort(/*stable=*/true, 0, /*descending=*/false).floor_divide(k_ + 1).to(device);
  edge_starts_ = (counts.cumsum(0) - counts).to(device);
}

at::Tensor Hypergraph::EdgeSums(const at::Tensor& scaled) const {
  return SumRows(scaled, members_, member_starts_);
}

at::Tensor Hypergraph::Multiply(const at::Tensor& h) const {
  if (h.is_cpu()) {
    const EdgeList edges{
        {members_.const_data_ptr<int64_t>(), static_cast<size_t>(members_.numel())},
        k_ + 1,
        descriptors_,
        {scale_.const_data_ptr<float>(), static_cast<size_t>(size_)}};
    const at::Tensor dense = h.contiguous();
    at::Tensor product = at::empty_like(dense);
    const auto multiply = [&]<class Number>(Number* out) {
      ParallelFor(h.size(1), 32, [&](int64_t begin, int64_t end) {
        PropagateColumns(edges, static_cast<const Number*>(dense.const_data_ptr()), h.size(1),
                         begin, end, out);
      });
    };
    h.scalar_type() == at::kBFloat16 ? multiply(static_cast<hwy::bfloat16_t*>(product.data_ptr()))
                                     : multiply(product.data_ptr<float>());
    return product;
  }
  const at::Tensor scaled = h * scale_;
  return SumRows(EdgeSums(scaled), edges_, edge_starts_)
      .div_(k_ + 1)
      .add_(scaled, descriptors_)
      .mul_(scale_)
      .to(h.scalar_type());
}

// G is symmetric, so its gradient is one more product. That is faster than differentiating the
// gathers, and on CUDA it is deterministic.
struct Propagation : torch::autograd::Function<Propagation> {
  // NOLINTNEXTLINE(readability-identifier-naming): LibTorch calls it by this name.
  static at::Tensor forward(torch::autograd::AutogradContext* context, const at::Tensor& h,
                            const Hypergraph* graph) {
    context->saved_data["graph"] = reinterpret_cast<int64_t>(graph);
    return graph->Multiply(h.detach());
  }
  // NOLINTNEXTLINE(readability-identifier-naming)
  static torch::autograd::variable_list backward(torch::autograd::AutogradContext* context,
                                                 const torch::autograd::variable_list& gradients) {
    // NOLINTNEXTLINE(performance-no-int-to-ptr): the context holds no plain pointers.
    const auto* graph = reinterpret_cast<const Hypergraph*>(context->saved_data["graph"].toInt());
    return {graph->Multiply(gradients[0]), at::Tensor()};
  }
};

at::Tensor Hypergraph::Propagate(const at::Tensor& h) const {
  return h.requires_grad() ? Propagation::apply(h, this) : Multiply(h);
}

at::Tensor Hypergraph::Freeze(const at::Tensor& h) const {
  const at::Tensor scaled = h * scale_;
  return at::cat({scaled, EdgeSums(scaled)});
}

PackedRows Hypergraph::FreezePacked(const at::Tensor& h) const {
  const at::Tensor scaled = (h * scale_).contiguous();
  const int64_t width = h.size(1);
  PackedRows rows((1 + descriptors_) * size_, width);
  for (int64_t v = 0; v < size_; ++v) rows.Set(v, scaled.const_data_ptr<float>() + v * width);
  const std::vector<float> ones(k_ + 1, 1);
  std::vector<float> sum(width);
  for (int64_t edge = 0; edge < descriptors_ * size_; ++edge) {
    rows.Sum({members_.const_data_ptr<int64_t>() + edge * (k_ + 1), ones.size()}, {{0}},
             ones.data(), sum.data());
    rows.Set(size_ + edge, sum.data());
  }
  return rows;
}

Attachment Hypergraph::Attach(std::span<const Placement> placements) const {
  const auto descriptors = static_cast<float>(descriptors_);
  const float own_share = 1 / static_cast<float>(k_ + 1);
  const float joined_share = 1 / static_cast<float>(k_ + 2);
  Attachment attachment;
  auto& [self_weights, starts, rows, weights] = attachment;
  for (const Placement& placement : placements) {
    const auto joined = static_cast<float>(placement.joined.size());
    const float degree = 2 * descriptors + joined;
    const float scale = 1 / std::sqrt(degree);
    self_weights.push_back((descriptors * (1 + own_share) + joined * joined_share) / degree);
    starts.push_back(std::ssize(rows));
    for (const Neighbour& neighbour : placement.nearest) rows.push_back(neighbour.index);
    weights.resize(rows.size(), scale * own_share);
    for (const int32_t edge : placement.joined) rows.push_back(size_ + edge);
    weights.resize(rows.size(), scale * joined_share);
  }
  return attachment;
}

}  // namespace bilayer
