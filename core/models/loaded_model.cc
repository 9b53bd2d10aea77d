// Model::Load(), and the path from queries through the members to predictions.

#include <ATen/ATen.h>
#include <ATen/DeviceAccelerator.h>
#include <ATen/Parallel.h>
#include <c10/core/InferenceMode.h>

#include <algorithm>
#include <cmath>
#include <future>

#include "absl/status/status_macros.h"
#include "absl/strings/str_cat.h"
#include "absl/time/clock.h"
#include "core/io/sequence.h"
#include "core/models/model.h"
#include "core/models/stored_model.h"

namespace bilayer {
namespace {

// A query on its way through the members.
struct Sum {
  const Query* query;
  Prediction* prediction;
  Route route;
  std::vector<double> logits;
  double gate = 0;
};

// Runs one member on the queries whose routes use it, and adds its share to each. False if none
// does.
bool AddMember(const Fusion& fusion, const std::string& name, const Member& member,
               std::vector<Sum>& sums) {
  std::vector<Sum*> users;
  std::vector<const Protein*> proteins;
  bool with_nearest = false;
  for (Sum& sum : sums) {
    if (!sum.route.types.contains(name) && !sum.route.gate.contains(name)) continue;
    users.push_back(&sum);
    proteins.push_back(sum.query->protein);
    with_nearest |= sum.query->options->with_nearest;
  }
  if (users.empty()) return false;
  MemberScores scores = member.Score(proteins, with_nearest);
  const at::Tensor logits = scores.logits.contiguous();
  TORCH_CHECK(logits.size(1) == std::ssize(users[0]->logits), name,
              " has the wrong number of classes");
  for (int64_t row = 0; row < std::ssize(users); ++row) {
    Sum& sum = *users[row];
    AddLogits(fusion, sum.route, name,
              {logits.const_data_ptr<float>() + row * logits.size(1), sum.logits.size()},
              sum.logits);
    if (sum.route.gate.contains(name))
      sum.gate += sum.route.gate[name] * scores.gate.accessor<float, 1>()[row];
    // Members go by name, so DRHGNN's neighbours come before homologues.
    if (sum.query->options->with_nearest && !scores.nearest.empty() &&
        sum.prediction->nearest.empty()) {
      sum.prediction->nearest = std::move(scores.nearest[row]);
    }
  }
  return true;
}

void Conclude(Sum& sum) {
  Prediction& prediction = *sum.prediction;
  const std::vector<double> probabilities = Softmax(sum.logits);
  TORCH_CHECK(std::isfinite(probabilities[0] + sum.gate),
              "the model gave a score that is not a number");
  prediction.probabilities.assign(probabilities.begin(), probabilities.end());
  prediction.type = static_cast<int>(std::ranges::max_element(sum.logits) - sum.logits.begin());
  prediction.confidence = prediction.probabilities[prediction.type];
  prediction.evidence = sum.route.evidence;
  if (sum.route.gate.empty()) return;
  const auto p_membrane = static_cast<float>(1 / (1 + std::exp(-sum.gate - sum.route.gate_bias)));
  prediction.p_membrane = p_membrane;
  prediction.is_membrane = p_membrane >= sum.query->options->gate_threshold;
  prediction.confidence =
      prediction.is_membrane ? p_membrane * prediction.confidence : 1 - p_membrane;
}

class LoadedModel final : public Model {
 public:
  LoadedModel(const StoredModel& stored, const std::string& checksum, at::Device device)
      : info_{.id = checksum.substr(0, kIdDigits),
              .checksum = checksum,
              .format_version = kFormatVersion,
              .architecture = stored.architecture,
              .classes = stored.classes,
              .has_gate = !stored.fusion.gate.empty(),
              .training = stored.training.dump(),
              .device = device.str()},
        device_(device),
        fusion_(stored.fusion),
        shortest_(stored.shortest),
        longest_(stored.longest) {
    std::map<std::string, std::future<std::unique_ptr<Member>>> loading;
    for (const auto& entry : stored.members) {
      info_.members.push_back(entry.first);
      loading[entry.first] = std::async(std::launch::async, [&] {
        const c10::InferenceMode no_gradients;
        at::init_num_threads();
        return LoadMember(entry.first, entry.second, static_cast<int>(stored.classes.size()),
                          device);
      });
    }
    for (auto& [name, member] : loading) members_[name] = member.get();
  }

  const ModelInfo& info() const override { return info_; }

  absl::StatusOr<std::vector<Prediction>> Predict(std::span<const Query> queries,
                                                  const MemberTimer& timer) const override {
    return Guarded(absl::StatusCode::kInternal, [&]() -> absl::StatusOr<std::vector<Prediction>> {
      const c10::InferenceMode no_gradients;
      // MKL keeps a number of threads for each caller, which this sets the first time.
      at::get_num_threads();
      std::vector<Prediction> predictions(queries.size());
      std::vector<Sum> sums;
      for (size_t i = 0; i < queries.size(); ++i) {
        absl::StatusOr<Route> route =
            ChooseRoute(fusion_, *queries[i].protein, *queries[i].options);
        predictions[i].status = route.status();
        if (!route.ok()) continue;
        predictions[i].cautions = Cautions(*queries[i].protein, *route);
        sums.push_back({&queries[i], &predictions[i], *std::move(route),
                        std::vector<double>(info_.classes.size())});
      }
      for (const auto& [name, member] : members_) {
        const absl::Time start = absl::Now();
        if (AddMember(fusion_, name, *member, sums) && timer) timer(name, absl::Now() - start);
      }
      for (Sum& sum : sums) Conclude(sum);
      return predictions;
    });
  }

  std::optional<int64_t> GpuMemoryBytes() const override {
    if (device_.is_cpu()) return std::nullopt;
    return at::accelerator::getDeviceStats(device_.index()).reserved_bytes[0].current;
  }

 private:
  static constexpr size_t kIdDigits = 12;

  std::vector<Caution> Cautions(const Protein& protein, const Route& route) const {
    std::vector<Caution> cautions = ResidueCautions(protein.residues);
    cautions.insert(cautions.end(), route.cautions.begin(), route.cautions.end());
    if (protein.length() < shortest_ || protein.length() > longest_) {
      cautions.push_back(
          {"unusual-length", absl::StrCat("the model was trained on proteins of ", shortest_,
                                          " to ", longest_, " residues")});
    }
    return cautions;
  }

  ModelInfo info_;
  const at::Device device_;
  const Fusion fusion_;
  const int shortest_, longest_;
  std::map<std::string, std::unique_ptr<Member>> members_;
};

}  // namespace

absl::StatusOr<std::unique_ptr<const Model>> Model::Load(const std::string& path,
                                                         const std::string& device_name) {
  ABSL_ASSIGN_OR_RETURN(const at::Device device, ChooseDevice(device_name));
  ABSL_ASSIGN_OR_RETURN(const ModelFile file, ReadModelFile(path));
  std::unique_ptr<const Model> model;
  const absl::Status status = Guarded(absl::StatusCode::kDataLoss, [&] {
    const c10::InferenceMode no_gradients;
    model = std::make_unique<LoadedModel>(FromFile(file), file.checksum, device);
    return model->SelfCheck();
  });
  if (status.ok()) return model;
  return absl::DataLossError(
      absl::StrCat("the model file ", path, " cannot be used: ", status.message()));
}

void SetTorchThreads(int threads) { at::set_num_threads(threads); }

}  // namespace bilayer
