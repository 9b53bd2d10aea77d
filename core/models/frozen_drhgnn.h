// DRHGNN with trained weights, and references to which each query is attached.

#pragma once

#include <span>
#include <vector>

#include "core/hypergraph/hypergraph.h"
#include "core/models/drhgnn.h"

namespace bilayer {

// The reference proteins, with everything about them that does not depend on the weights.
struct References {
  // Searches for the neighbours, unless `stored` has them.
  References(std::span<const Codes> codes, const HgnnShape& shape, at::Device device,
             NeighbourLists stored = {});

  NeighbourLists lists;
  Hypergraph graph;

  std::vector<Placement> Place(const NeighbourIndex& index, std::span<const Codes> queries) const;
};

// The input of each layer's G for the vertices of `graph`. `input` is Linear(x).
std::vector<at::Tensor> ReferenceStates(const DrhgnnLayers& layers, const Hypergraph& graph,
                                        at::Tensor input);

// Holds the references' states at each layer. Immutable and thread-safe.
class AttachingNetwork {
 public:
  virtual ~AttachingNetwork() = default;

  // The logits of queries, each attached to the references on its own.
  virtual at::Tensor Logits(std::span<const Codes> codes, const Attachment& attachment) const = 0;
};

// In single precision, on the device of `weights`. `codes` are the vertices of `graph`.
class FrozenDrhgnn final : public AttachingNetwork {
 public:
  FrozenDrhgnn(const HgnnShape& shape, Tensors weights, const Hypergraph& graph,
               std::span<const Codes> codes);

  at::Tensor Logits(std::span<const Codes> codes, const Attachment& attachment) const override;

 private:
  at::Tensor Input(std::span<const Codes> codes) const;

  Tensors weights_;
  DrhgnnLayers layers_;
  at::Tensor frozen_;  // Hypergraph::Freeze() of the states, side by side.
};

}  // namespace bilayer
