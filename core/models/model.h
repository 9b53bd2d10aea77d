// A loaded model: the one path from proteins to predictions. This header is free of LibTorch.
//
//   ABSL_ASSIGN_OR_RETURN(auto model, Model::Load("default.safetensors", "cpu"));
//   ABSL_ASSIGN_OR_RETURN(auto predictions, model->Predict({{&protein, &options}}));

#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/time/time.h"
#include "core/io/protein.h"

namespace bilayer {

struct ModelInfo {
  std::string id;  // The first 12 digits of the checksum.
  std::string checksum;
  int format_version = 0;
  std::string architecture;
  std::vector<std::string> classes;
  std::vector<std::string> members;
  bool has_gate = false;
  std::string training;  // JSON: the data and settings that it was trained with.
  std::string device;
};

struct PredictOptions {
  std::string member;  // Empty for the whole model.
  bool assume_membrane = false;
  float gate_threshold = 0.5;
  bool with_nearest = false;
};

struct Query {
  const Protein* protein;         // Has passed CheckProtein().
  const PredictOptions* options;  // Has passed CheckOptions().
};

struct NearReference {
  std::string id;
  int type = 0;                               // An index into the classes.
  std::vector<std::string_view> descriptors;  // Those in which it is one of the K nearest.
};

enum class Evidence : uint8_t { kPssm, kSequence };

struct Prediction {
  absl::Status status;  // Not OK if this model cannot read this protein; then the rest is unset.
  std::vector<float> probabilities;  // One for each class.
  int type = 0;                      // The likeliest class.
  std::optional<float> p_membrane;   // Unset where no gate ran.
  bool is_membrane = true;
  float confidence = 0;  // Of being a membrane protein of this type, or else of being none.
  Evidence evidence = Evidence::kPssm;
  std::vector<Caution> cautions;
  std::vector<NearReference> nearest;
};

// Told how long each member took.
using MemberTimer = std::function<void(std::string_view member, absl::Duration)>;

// Immutable and thread-safe. A prediction does not depend on the other queries in its call.
class Model {
 public:
  // `device` is "auto", "cpu", "cuda" or "cuda:N". A model that loads has passed SelfCheck().
  static absl::StatusOr<std::unique_ptr<const Model>> Load(const std::string& path,
                                                           const std::string& device);
  virtual ~Model() = default;

  virtual const ModelInfo& info() const = 0;

  absl::Status CheckOptions(const PredictOptions& options) const;

  // Blocks, and computes on the calling thread. Fails only if LibTorch or the device does.
  virtual absl::StatusOr<std::vector<Prediction>> Predict(std::span<const Query> queries,
                                                          const MemberTimer& timer = {}) const = 0;

  // Runs a made-up protein through every member.
  absl::Status SelfCheck() const;

  // Unset on a CPU.
  virtual std::optional<int64_t> GpuMemoryBytes() const { return std::nullopt; }
};

// Sets how many threads LibTorch may use for one operation, in this and every later thread.
void SetTorchThreads(int threads);

}  // namespace bilayer
