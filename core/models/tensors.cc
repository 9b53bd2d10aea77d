#include "core/models/tensors.h"

#include <ATen/ATen.h>

#include <algorithm>
#include <cmath>

#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"

namespace bilayer {

const at::Tensor& Get(const Tensors& tensors, std::string_view name) {
  const auto found = tensors.find(name);
  TORCH_CHECK(found != tensors.end(), "the tensor '", name, "' is missing");
  return found->second;
}

const at::Tensor& Get(const Tensors& tensors, std::string_view name, at::ScalarType type,
                      at::IntArrayRef shape) {
  const at::Tensor& tensor = Get(tensors, name);
  const auto fits = [](int64_t size, int64_t wanted) { return wanted == -1 || size == wanted; };
  TORCH_CHECK(tensor.scalar_type() == type && std::ranges::equal(tensor.sizes(), shape, fits),
              "the tensor '", name, "' is ", tensor.scalar_type(), tensor.sizes(), ", expected ",
              type, shape);
  return tensor;
}

Tensors Group(const Tensors& tensors, const std::string& group) {
  const std::string prefix = group + ".";
  Tensors members;
  for (const auto& [name, tensor] : tensors) {
    if (name.starts_with(prefix)) members[name.substr(prefix.size())] = tensor;
  }
  return members;
}

void AddGroup(const Tensors& members, const std::string& group, Tensors& tensors) {
  for (const auto& [name, tensor] : members) tensors[absl::StrCat(group, ".", name)] = tensor;
}

Tensors Convert(const Tensors& tensors, at::Device device, at::ScalarType type) {
  Tensors copies;
  for (const auto& [name, tensor] : tensors) {
    copies[name] = tensor.detach().to(device, type, /*non_blocking=*/false, /*copy=*/true);
  }
  return copies;
}

void AddLayer(const std::string& name, at::IntArrayRef shape, Tensors& weights) {
  const double bound = 1 / std::sqrt(c10::multiply_integers(shape.slice(1)));
  weights[name + ".weight"] = at::empty(shape).uniform_(-bound, bound);
  weights[name + ".bias"] = at::empty({shape[0]}).uniform_(-bound, bound);
}

at::Tensor Linear(const Tensors& weights, const std::string& name, const at::Tensor& x) {
  return at::linear(x, Get(weights, name + ".weight"), Get(weights, name + ".bias"));
}

absl::StatusOr<at::Device> ChooseDevice(const std::string& name) {
  if (name == "cpu") return at::Device(at::kCPU);
  int index = 0;
  const bool numbered =
      name.starts_with("cuda:") && absl::SimpleAtoi(name.substr(5), &index) && index >= 0;
  if (name != "auto" && name != "cuda" && !numbered) {
    return absl::InvalidArgumentError(
        absl::StrCat("unknown device '", name, "', expected auto, cpu, cuda or cuda:N"));
  }
  const int gpus = at::hasCUDA() ? at::detail::getCUDAHooks().deviceCount() : 0;
  if (index >= gpus) {
    if (name == "auto") return at::Device(at::kCPU);
    return absl::FailedPreconditionError(absl::StrCat(
        "the device '", name, "' is not available: this LibTorch build sees ", gpus, " GPUs"));
  }
  at::globalContext().setAllowTF32CuDNN(false);
  at::globalContext().setAllowTF32CuBLAS(false);
  return at::Device(at::kCUDA, static_cast<at::DeviceIndex>(index));
}

std::string Explain(const std::exception& error) {
  const auto* torch_error = dynamic_cast<const c10::Error*>(&error);
  return torch_error != nullptr ? torch_error->what_without_backtrace() : error.what();
}

}  // namespace bilayer
