// DRHGNN as a CPU serves it: FrozenDrhgnn's logits to within its rounding, several times as fast.

#pragma once

#include <memory>
#include <span>

#include "core/models/frozen_drhgnn.h"

namespace bilayer {

// The first layer's weights and the references' states are rounded to bytes. `weights` are on the
// CPU, and `codes` are the vertices of `graph`.
std::unique_ptr<AttachingNetwork> PackDrhgnn(const HgnnShape& shape, const Tensors& weights,
                                             const Hypergraph& graph, std::span<const Codes> codes);

}  // namespace bilayer
