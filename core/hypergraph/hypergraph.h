// The reference hypergraph, its convolution, and the attachment of queries to it.
//
// For each descriptor, each vertex is the centre of a hyperedge that holds it and its K nearest
// neighbours, and has a hyperedge to itself. All weights are 1, and
// G = Dv^-1/2 H De^-1 H^T Dv^-1/2. G is never built: its cost is linear in the vertices.

#pragma once

#include <ATen/core/Tensor.h>

#include <optional>
#include <span>
#include <vector>

#include "core/hypergraph/neighbour_index.h"
#include "core/hypergraph/packed_rows.h"

namespace bilayer {

struct NeighbourLists {
  at::Tensor neighbours;  // int32 [descriptors, vertices, K], nearest first, without the centre.
  at::Tensor radii;       // int32 [descriptors, vertices]: the K-th neighbour's squared distance.
};

// Compares every pair of `references`, of which there are more than `k`. The result is on the CPU.
NeighbourLists FindNeighbours(std::span<const Codes> references, std::vector<Descriptor> spaces,
                              int k);

// Sums the rows of `table` that each run of `rows` names, optionally weighted.
at::Tensor SumRows(const at::Tensor& table, const at::Tensor& rows, const at::Tensor& starts,
                   const std::optional<at::Tensor>& weights = {});

// For an attached query, G h is its own h times its self weight, plus a weighted sum of frozen
// rows.
struct Attachment {
  std::vector<float> self_weights;
  std::vector<int64_t> starts;  // Of each query's run of the next two.
  std::vector<int64_t> rows;
  std::vector<float> weights;
};

// Immutable and thread-safe. Like LibTorch, it reports failure by exception.
class Hypergraph {
 public:
  // `neighbours` is as in NeighbourLists.
  Hypergraph(const at::Tensor& neighbours, at::Device device);

  // G h, for h of [vertices, width]. Differentiable.
  at::Tensor Propagate(const at::Tensor& h) const;

  // All that attachment needs of the references' states h: a row for each vertex, d^-1/2 h, then
  // one for each hyperedge, the sum of its vertices' rows.
  at::Tensor Freeze(const at::Tensor& h) const;
  PackedRows FreezePacked(const at::Tensor& h) const;  // Only on a CPU.

  // Each query gets its own hyperedges and joins those that its placement lists. The references'
  // states and degrees do not change, so no query affects another.
  Attachment Attach(std::span<const Placement> placements) const;

 private:
  friend struct Propagation;

  at::Tensor Multiply(const at::Tensor& h) const;
  at::Tensor EdgeSums(const at::Tensor& scaled) const;

  int descriptors_;
  int64_t size_;
  int64_t k_;
  at::Tensor scale_;          // [vertices, 1]: d^-1/2.
  at::Tensor members_;        // The K + 1 vertices of each hyperedge, by descriptor then centre.
  at::Tensor member_starts_;  // Where each hyperedge starts in `members_`.
  at::Tensor edges_;          // On a GPU: the hyperedges of each vertex, singletons aside.
  at::Tensor edge_starts_;    // Where each vertex starts in `edges_`.
};

}  // namespace bilayer
