// The model file: one safetensors file with JSON metadata, a format version and a checksum.
// docs/model-file.md describes it. Opening one runs no code from it.

#pragma once

#include <nlohmann/json.hpp>
#include <string>

#include "absl/status/statusor.h"
#include "core/models/tensors.h"

namespace bilayer {

inline constexpr int kFormatVersion = 1;

struct ModelFile {
  nlohmann::json metadata = nlohmann::json::object();
  Tensors tensors;       // float32, float16, int32 or int8.
  std::string checksum;  // 32 hexadecimal digits. Set by reading and by writing.
};

// The tensors come back on the CPU. Any damage is DataLoss, with a message that names the file.
absl::StatusOr<ModelFile> ReadModelFile(const std::string& path);

// `path` holds either its old content or the whole new file, whatever happens.
absl::Status WriteModelFile(const std::string& path, ModelFile& file);

}  // namespace bilayer
