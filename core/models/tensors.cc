#include "core/models/tensors.h"

#include <ATen/ATen.h>
#include <ATen/Dispatch.h>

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

const at::Tensor& GetIndices(const Tensors& tensors, std::string_view name, at::IntArrayRef shape,
                             int64_t limit) {
  const at::Tensor& indices = Get(tensors, name, at::kInt, shape);
  TORCH_CHECK(indices.min().item<int>() >= 0 && indices.max().item<int>() < limit, "the tensor '",
              name, "' holds an index out of range");
  return indices;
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

at::Tensor RandomWeights(at::IntArrayRef shape) {
  const double bound = 1 / std::sqrt(c10::multiply_integers(shape.slice(1)));
  return at::empty(shape).uniform_(-bound, bound);
}

void AddLinear(const std::string& name, int64_t inputs, int64_t outputs, Tensors& weights) {
  weights[name + ".weight"] = RandomWeights({outputs, inputs});
  weights[name + ".bias"] = at::zeros({outputs});
}

at::Tensor Linear(const Tensors& weights, const std::string& name, const at::Tensor& x) {
  return at::linear(x, Get(weights, name + ".weight"), Get(weights, name + ".bias"));
}

at::Tensor Dropout(const at::Tensor& x, double rate) {
  if (rate == 0) return x;
  if (!x.is_cpu()) return at::dropout(x, rate, /*train=*/true);
  // On a CPU at::dropout draws 64 bits an element on one thread, which would dominate training.
  const double cut = std::round(256 * rate);
  const at::Tensor words = at::empty({(x.numel() + 7) / 8}, at::kLong);
  words.random_(std::numeric_limits<int64_t>::min(), std::optional<int64_t>());
  at::Tensor factors = at::empty(x.sizes(), x.options());
  const auto* const bytes = static_cast<const uint8_t*>(words.const_data_ptr());
  AT_DISPATCH_FLOATING_TYPES_AND(at::kBFloat16, x.scalar_type(), "Dropout", [&] {
    const std::array<scalar_t, 2> factor = {scalar_t(0), static_cast<scalar_t>(256 / (256 - cut))};
    std::transform(
        bytes, bytes + x.numel(), factors.data_ptr<scalar_t>(),
        [&, least = static_cast<int>(cut)](uint8_t byte) { return factor[byte >= least ? 1 : 0]; });
  });
  return x * factors;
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
