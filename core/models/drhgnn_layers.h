// The layers of DRHGNN and its relatives, written once for LibTorch's tensors and for Matrix.
//
//   h0 = relu(Linear(x))
//   z = (1 - alpha) G h + alpha h0,  h = relu((1 - b) z + b Linear_l(z)),  b = ln(lambda / l + 1)
//   logits = Linear(h)
//
// Its ablations have b = 1 or alpha = 0. In plain HGNN every layer is h = relu(G Linear(h)).

#pragma once

#include <span>
#include <utility>
#include <vector>

#include "core/models/hgnn_shape.h"

namespace bilayer {

// From `h`, which starts as Linear(x), to the logits. `layers` are the other affine maps, with the
// identity already mixed in. `propagate` gives G h, and is called once for each layer, in order.
// `drop` is dropout, and `Math` has the few operations that are needed of a State.
template <class Math, class State, class Layer, class Propagate, class Drop>
State ApplyLayers(const HgnnShape& shape, const std::vector<Layer>& layers, State h,
                  Propagate propagate, Drop drop) {
  if (shape.plain()) {
    h = propagate(h);
    for (const Layer& layer : layers) h = propagate(layer(drop(Math::Relu(std::move(h)))));
    return h;
  }
  const double alpha = shape.initial_residual ? shape.alpha : 0;
  h = Math::Relu(std::move(h));
  const State residual = Math::Scaled(h, alpha);
  for (const Layer& layer : std::span(layers).first(layers.size() - 1))
    h = Math::Relu(layer(Math::AddScaled(residual, propagate(h), 1 - alpha)));
  return layers.back()(drop(std::move(h)));
}

}  // namespace bilayer
