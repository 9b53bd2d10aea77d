// DRHGNN in LibTorch: a hypergraph network with an initial residual and identity mapping.
// drhgnn_layers.h has the formulas.

#pragma once

#include <span>
#include <vector>

#include "absl/functional/function_ref.h"
#include "core/features/scaler.h"
#include "core/models/hgnn_shape.h"
#include "core/models/member_kinds.h"
#include "core/models/tensors.h"

namespace bilayer {

// `shape` with the parts that this kind of member has, and its usual depth in place of 0 layers.
HgnnShape ShapeOf(const MemberKind& kind, HgnnShape shape);

Tensors InitDrhgnn(const HgnnShape& shape, int classes);

// Gives G h. It is called once for each layer, in order.
using Propagate = absl::FunctionRef<at::Tensor(const at::Tensor&)>;

// The first layer, Linear(dropout(x)) for x in standard deviations. `codes` is from CodesAs().
at::Tensor DrhgnnInput(const Tensors& weights, const at::Tensor& codes, double dropout = 0);

// The layers that follow the first, for training, for the references and for queries.
class DrhgnnLayers {
 public:
  struct Layer {
    at::Tensor operator()(const at::Tensor& x) const;
    at::Tensor matrix, bias;
  };

  DrhgnnLayers(HgnnShape shape, const Tensors& weights);

  const HgnnShape& shape() const { return shape_; }
  const std::vector<Layer>& layers() const { return layers_; }  // The output is the last.

  // `input` is the first layer's. Returns the logits.
  at::Tensor Forward(at::Tensor input, Propagate propagate, double dropout = 0) const;

 private:
  HgnnShape shape_;
  std::vector<Layer> layers_;
};

// The whole network, as it is trained.
at::Tensor DrhgnnForward(const HgnnShape& shape, const Tensors& weights, const at::Tensor& codes,
                         Propagate propagate, double dropout = 0);

// `codes` as an int8 tensor that shares their memory.
at::Tensor CodesView(std::span<const Codes> codes);
// A copy of `codes`, as floating-point numbers.
at::Tensor CodesAs(std::span<const Codes> codes, at::Device device,
                   at::ScalarType type = at::kFloat);

}  // namespace bilayer
