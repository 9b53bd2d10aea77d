#include "core/models/drhgnn.h"

#include <ATen/ATen.h>

#include <cmath>

#include "absl/strings/str_cat.h"
#include "core/models/drhgnn_layers.h"

namespace bilayer {
namespace {

// `scale` x `matrix`^T + `bias`, in the type of x.
at::Tensor Affine(const at::Tensor& x, const at::Tensor& matrix, const at::Tensor& bias,
                  double scale = 1) {
  const at::Tensor columns = matrix.to(x.scalar_type()).t();
  // In this layout, the gradient's product divides among threads by its long side.
  return at::addmm(bias.to(x.scalar_type()), x,
                   matrix.requires_grad() ? columns.contiguous() : columns, 1, scale);
}

struct TensorMath {
  static at::Tensor Relu(const at::Tensor& x) { return x.relu_(); }
  static at::Tensor Scaled(const at::Tensor& x, double scale) { return scale * x; }
  static at::Tensor AddScaled(const at::Tensor& x, const at::Tensor& y, double scale) {
    return at::add(x, y, scale);
  }
};

// The names of the layers between the input and the output. In plain HGNN those two count among
// the layers.
std::vector<std::string> HiddenLayers(const HgnnShape& shape) {
  const int ends = shape.plain() ? 1 : 0;
  std::vector<std::string> names;
  for (int layer = ends; layer < shape.layers - ends; ++layer)
    names.push_back(absl::StrCat("layer", layer));
  return names;
}

}  // namespace

HgnnShape ShapeOf(const MemberKind& kind, HgnnShape shape) {
  shape.initial_residual = kind.name == kDrhgnn.name || kind.name == kHgnnResidual.name;
  shape.identity_mapping = kind.name == kDrhgnn.name || kind.name == kHgnnIdentity.name;
  // The paper's best depths for DRHGNN and HGNN on Dataset 1.
  if (shape.layers == 0) shape.layers = shape.initial_residual ? 4 : 2;
  return shape;
}

Tensors InitDrhgnn(const HgnnShape& shape, int classes) {
  Tensors weights;
  AddLinear("input", kNumFeatures, shape.hidden, weights);
  for (const std::string& name : HiddenLayers(shape))
    AddLinear(name, shape.hidden, shape.hidden, weights);
  AddLinear("output", shape.hidden, classes, weights);
  return weights;
}

DrhgnnLayers::DrhgnnLayers(HgnnShape shape, const Tensors& weights) : shape_(std::move(shape)) {
  for (const std::string& name : HiddenLayers(shape_)) {
    Layer layer{Get(weights, name + ".weight"), Get(weights, name + ".bias")};
    // Mixing the identity into the small matrix saves passes over z.
    if (shape_.identity_mapping) {
      const double beta = std::log(shape_.lambda / static_cast<double>(layers_.size() + 1) + 1);
      layer = {at::eye(layer.matrix.size(0), layer.matrix.device()).lerp(layer.matrix, beta),
               beta * layer.bias};
    }
    layers_.push_back(std::move(layer));
  }
  layers_.push_back({Get(weights, "output.weight"), Get(weights, "output.bias")});
}

at::Tensor DrhgnnLayers::Layer::operator()(const at::Tensor& x) const {
  return Affine(x, matrix, bias);
}

at::Tensor DrhgnnLayers::Forward(at::Tensor input, Propagate propagate, double dropout) const {
  const auto drop = [&](const at::Tensor& h) { return Dropout(h, dropout); };
  return ApplyLayers<TensorMath>(shape_, layers_, std::move(input), propagate, drop).to(at::kFloat);
}

at::Tensor DrhgnnInput(const Tensors& weights, const at::Tensor& codes, double dropout) {
  // Scaling the product, and not the codes, keeps them exact in bfloat16.
  return Affine(Blank(codes, dropout), Get(weights, "input.weight"), Get(weights, "input.bias"),
                1 / (kStepsPerDeviation * (1 - dropout)));
}

at::Tensor DrhgnnForward(const HgnnShape& shape, const Tensors& weights, const at::Tensor& codes,
                         Propagate propagate, double dropout) {
  return DrhgnnLayers(shape, weights)
      .Forward(DrhgnnInput(weights, codes, shape.plain() ? 0 : dropout), propagate, dropout);
}

at::Tensor CodesView(std::span<const Codes> codes) {
  return at::from_blob(const_cast<Codes*>(codes.data()), {std::ssize(codes), kNumFeatures},
                       at::kChar);
}

at::Tensor CodesAs(std::span<const Codes> codes, at::Device device, at::ScalarType type) {
  return CodesView(codes).to(device).to(type);
}

}  // namespace bilayer
