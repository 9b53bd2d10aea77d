#include "core/models/packed_drhgnn.h"

#include <ATen/ATen.h>

#include <algorithm>
#include <functional>

#include "core/models/drhgnn_layers.h"
#include "core/models/matrix.h"

namespace bilayer {
namespace {

std::vector<float> ToVector(const at::Tensor& tensor) {
  const at::Tensor dense = tensor.contiguous();
  return {dense.const_data_ptr<float>(), dense.const_data_ptr<float>() + dense.numel()};
}

at::Tensor ToTensor(const Matrix& rows) {
  at::Tensor tensor =
      at::empty({static_cast<int64_t>(rows.count), static_cast<int64_t>(rows.width)});
  std::copy(rows[0], rows[rows.count], tensor.data_ptr<float>());
  return tensor;
}

// Linear(x), with each row of weights rounded to bytes.
class InputLayer {
 public:
  explicit InputLayer(const Tensors& weights)
      : InputLayer(Get(weights, "input.weight", at::kFloat, {-1, kNumFeatures}), weights) {}

  Matrix operator()(std::span<const Codes> codes) const {
    constexpr size_t kAtOnce = 96;
    Matrix input(codes.size(), bias_.size());
    LargeArray<int32_t> dots(std::min(kAtOnce, codes.size()) * bytes_.width());
    for (size_t q = 0; q < codes.size(); ++q) {
      if (q % kAtOnce == 0)
        bytes_.Compare(PointsOf(codes).Some(q, std::min(kAtOnce, codes.size() - q)), &dots[0]);
      const int32_t* const row = &dots[q % kAtOnce * bytes_.width()];
      for (size_t i = 0; i < input.width; ++i)
        input[q][i] = static_cast<float>(row[i]) * steps_[i] + bias_[i];
    }
    return input;
  }

 private:
  InputLayer(const at::Tensor& matrix, const Tensors& weights)
      : steps_(ToVector(Steps(matrix) / kStepsPerDeviation)),
        bias_(ToVector(Get(weights, "input.bias", at::kFloat, {matrix.size(0)}))),
        bytes_(
            {(matrix / Steps(matrix)).round().to(at::kChar).contiguous().const_data_ptr<int8_t>(),
             bias_.size(), kNumFeatures},
            Measure::kDot) {}

  static at::Tensor Steps(const at::Tensor& matrix) {
    return matrix.abs().amax(1, /*keepdim=*/true).clamp_min(1e-20) / 127;
  }

  std::vector<float> steps_;  // What 1 stands for in each row of the weights.
  std::vector<float> bias_;
  PackedPoints bytes_;
};

// The states side by side, each divided by what is added to `scales`. Layers can differ a
// thousandfold, and are then rounded together.
at::Tensor Levelled(std::vector<at::Tensor> states, std::vector<float>& scales) {
  for (at::Tensor& state : states)
    state = state / scales.emplace_back(std::max(state.abs().amax(1).mean().item<float>(), 1e-20F));
  return at::cat(states, 1);
}

class PackedDrhgnn final : public AttachingNetwork {
 public:
  PackedDrhgnn(const DrhgnnLayers& layers, const Tensors& weights, const Hypergraph& graph,
               std::span<const Codes> codes)
      : shape_(layers.shape()),
        input_(weights),
        frozen_(graph.FreezePacked(
            Levelled(ReferenceStates(layers, graph, ToTensor(input_(codes))), scales_))) {
    for (const auto& [matrix, bias] : layers.layers()) {
      TORCH_CHECK(matrix.dim() == 2 && bias.dim() == 1 && bias.size(0) == matrix.size(0) &&
                      matrix.numel() > 0,
                  "a layer's bias does not fit its weights");
      layers_.emplace_back(ToVector(matrix), ToVector(bias));
    }
  }

  at::Tensor Logits(std::span<const Codes> codes, const Attachment& attachment) const override {
    Matrix context(codes.size(), frozen_.width());
    frozen_.Sum(attachment.rows, attachment.starts, attachment.weights.data(), context[0]);
    size_t layer = 0, start = 0;
    const auto propagate = [&](const Matrix& h) {
      Matrix product(h.count, h.width);
      for (size_t q = 0; q < h.count; ++q) {
        std::transform(h[q], h[q + 1], context[q] + start, product[q],
                       [weight = attachment.self_weights[q], scale = scales_[layer]](
                           float own, float others) { return scale * others + weight * own; });
      }
      ++layer;
      start += h.width;
      return product;
    };
    return ToTensor(
        ApplyLayers<Matrix>(shape_, layers_, input_(codes), propagate, std::identity()));
  }

 private:
  const HgnnShape shape_;
  const InputLayer input_;
  std::vector<float> scales_;  // Of each layer's part of `frozen_`, which sets them.
  const PackedRows frozen_;
  std::vector<DenseLayer> layers_;
};

}  // namespace

std::unique_ptr<AttachingNetwork> PackDrhgnn(const HgnnShape& shape, const Tensors& weights,
                                             const Hypergraph& graph,
                                             std::span<const Codes> codes) {
  return std::make_unique<PackedDrhgnn>(DrhgnnLayers(shape, weights), weights, graph, codes);
}

}  // namespace bilayer
