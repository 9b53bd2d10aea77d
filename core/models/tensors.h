// Named tensors, which is how weights are held, trained and stored, and the layers built on them.
// Like LibTorch, these functions report failure by exception; Guarded() is the boundary.

#pragma once

#include <ATen/core/Tensor.h>

#include <exception>
#include <map>
#include <string>

#include "absl/status/statusor.h"

namespace bilayer {

using Tensors = std::map<std::string, at::Tensor, std::less<>>;

// The tensor `name`, which must exist.
const at::Tensor& Get(const Tensors& tensors, std::string_view name);
// The same, which must also have this type and shape. A size of -1 matches any.
const at::Tensor& Get(const Tensors& tensors, std::string_view name, at::ScalarType type,
                      at::IntArrayRef shape);

// The tensors called "<group>.<name>", by their short names.
Tensors Group(const Tensors& tensors, const std::string& group);
void AddGroup(const Tensors& members, const std::string& group, Tensors& tensors);
// Detached copies.
Tensors Convert(const Tensors& tensors, at::Device device, at::ScalarType type);

// Adds "<name>.weight" of `shape` (outputs first) and "<name>.bias", uniform within 1 /
// sqrt(fan-in).
void AddLayer(const std::string& name, at::IntArrayRef shape, Tensors& weights);
at::Tensor Linear(const Tensors& weights, const std::string& name, const at::Tensor& x);

// "auto", "cpu", "cuda" or "cuda:N". Fails if CUDA is asked for and absent. Turns TF32 off, so that
// every device computes in full single precision.
absl::StatusOr<at::Device> ChooseDevice(const std::string& name);

// An exception's message, without LibTorch's stack trace.
std::string Explain(const std::exception& error);

// Runs `work`, which returns a Status or StatusOr, and turns an exception into an error of `code`.
template <class Work>
auto Guarded(absl::StatusCode code, Work work) -> decltype(work()) {
  try {
    return work();
  } catch (const std::exception& error) {
    return absl::Status(code, Explain(error));
  }
}

}  // namespace bilayer
