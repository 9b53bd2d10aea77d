// DRHGNN: a hypergraph network with an initial residual and identity mapping.
//
//   h0 = relu(Linear(x))
//   z = (1 - alpha) G h + alpha h0,  h = relu((1 - b) z + b Linear_l(z)),  b = ln(lambda / l + 1)
//   logits = Linear(h)

#pragma once

#include <span>
#include <string>
#include <vector>

#include "absl/functional/function_ref.h"
#include "core/hypergraph/hypergraph.h"
#include "core/models/tensors.h"

namespace bilayer {

struct DrhgnnShape {
  int k = 8;
  int layers = 4;
  int hidden = 128;
  double alpha = 0.1;
  double lambda = 2.5;
};

Tensors InitDrhgnn(const DrhgnnShape& shape, int classes);

// The one forward pass, for training, for the references and for queries. `x` is [proteins,
// features] in standard deviations, and `propagate(layer, h)` gives G h. Returns the logits.
at::Tensor DrhgnnForward(const DrhgnnShape& shape, const Tensors& weights, const at::Tensor& x,
                         absl::FunctionRef<at::Tensor(int, const at::Tensor&)> propagate,
                         double dropout = 0);

// `codes` as an int8 tensor that shares their memory.
at::Tensor CodesView(std::span<const Codes> codes);
// `codes` in standard deviations, on `device`.
at::Tensor Dequantise(std::span<const Codes> codes, at::Device device);

// The reference proteins, with everything about them that does not depend on the weights.
struct References {
  // Searches for the neighbours, unless `stored` has them.
  References(std::span<const Codes> codes, int k, at::Device device, NeighbourLists stored = {});

  NeighbourIndex index;
  NeighbourLists lists;
  Hypergraph graph;

  std::vector<Placement> Place(std::span<const Codes> queries) const;
};

// Trained weights with the references' states at each layer. Immutable and thread-safe.
class FrozenDrhgnn {
 public:
  // `x` is the vertices of `graph`, which must outlive this.
  FrozenDrhgnn(const DrhgnnShape& shape, Tensors weights, const Hypergraph& graph,
               const at::Tensor& x);

  // The logits of queries, each attached to the references on its own.
  at::Tensor Logits(const at::Tensor& x, std::span<const Placement> placements) const;

 private:
  DrhgnnShape shape_;
  Tensors weights_;
  const Hypergraph& graph_;
  at::Tensor frozen_;  // Hypergraph::Freeze() of every layer's input, side by side.
};

}  // namespace bilayer
