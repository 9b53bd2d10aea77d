#include "core/models/model.h"

#include <ATen/ATen.h>
#include <ATen/Parallel.h>
#include <c10/core/InferenceMode.h>

#include <algorithm>
#include <cmath>

#include "absl/status/status_macros.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "core/io/line_reader.h"
#include "core/io/sequence.h"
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

// Runs one member on the queries whose routes use it, and adds its share to each.
void AddMember(const std::string& name, const Member& member, std::vector<Sum>& sums) {
  std::vector<Sum*> users;
  std::vector<const Protein*> proteins;
  bool with_nearest = false;
  for (Sum& sum : sums) {
    if (!sum.route.types.contains(name) && !sum.route.gate.contains(name)) continue;
    users.push_back(&sum);
    proteins.push_back(sum.query->protein);
    with_nearest |= sum.query->options->with_nearest;
  }
  if (users.empty()) return;
  MemberScores scores = member.Score(proteins, with_nearest);
  const auto logits = scores.logits.accessor<float, 2>();
  TORCH_CHECK(logits.size(1) == std::ssize(users[0]->logits), name,
              " has the wrong number of classes");
  for (int64_t row = 0; row < std::ssize(users); ++row) {
    Sum& sum = *users[row];
    const double weight = sum.route.types[name];
    for (int64_t c = 0; c < logits.size(1); ++c) sum.logits[c] += weight * logits[row][c];
    if (sum.route.gate.contains(name))
      sum.gate += sum.route.gate[name] * scores.gate[row].item<double>();
    if (sum.query->options->with_nearest && !scores.nearest.empty()) {
      sum.prediction->nearest = std::move(scores.nearest[row]);
    }
  }
}

void Conclude(Sum& sum) {
  Prediction& prediction = *sum.prediction;
  const auto most = std::ranges::max_element(sum.logits);
  double total = 0;
  for (const double logit : sum.logits) total += std::exp(logit - *most);
  TORCH_CHECK(std::isfinite(total + sum.gate), "the model gave a score that is not a number");
  for (const double logit : sum.logits) {
    prediction.probabilities.push_back(static_cast<float>(std::exp(logit - *most) / total));
  }
  prediction.type = static_cast<int>(most - sum.logits.begin());
  prediction.confidence = prediction.probabilities[prediction.type];
  prediction.evidence = sum.route.evidence;
  if (sum.route.gate.empty()) return;
  const auto p_membrane = static_cast<float>(1 / (1 + std::exp(-sum.gate - sum.route.gate_bias)));
  prediction.p_membrane = p_membrane;
  prediction.is_membrane = p_membrane >= sum.query->options->gate_threshold;
  prediction.confidence =
      prediction.is_membrane ? p_membrane * prediction.confidence : 1 - p_membrane;
}

// A protein that takes every route: its profile is deep.
Protein Probe() {
  Protein probe;
  for (int i = 0; i < 3 * kNumAminoAcids; ++i) {
    probe.residues += kAminoAcids[i % kNumAminoAcids];
    for (int c = 0; c < kNumAminoAcids; ++c)
      probe.scores.push_back(static_cast<int8_t>((i + c) % 7 - 3));
  }
  return probe;
}

}  // namespace

struct Model::Parts {
  std::map<std::string, std::unique_ptr<Member>> members;
  Fusion fusion;
  int shortest = 0;
  int longest = 0;

  std::vector<Caution> Cautions(const Protein& protein, const Route& route) const {
    std::vector<Caution> cautions = ResidueCautions(protein.residues);
    cautions.insert(cautions.end(), route.cautions.begin(), route.cautions.end());
    if (protein.length() < shortest || protein.length() > longest) {
      cautions.push_back({"unusual-length", absl::StrCat("the model was trained on proteins of ",
                                                         shortest, " to ", longest, " residues")});
    }
    return cautions;
  }
};

Model::Model() : parts_(std::make_unique<Parts>()) {}
Model::~Model() = default;

absl::StatusOr<std::unique_ptr<const Model>> Model::Load(const std::string& path,
                                                         const std::string& device_name) {
  constexpr size_t kIdDigits = 12;
  ABSL_ASSIGN_OR_RETURN(const at::Device device, ChooseDevice(device_name));
  ABSL_ASSIGN_OR_RETURN(const ModelFile file, ReadModelFile(path));
  std::unique_ptr<Model> model(new Model);
  const absl::Status status = Guarded(absl::StatusCode::kDataLoss, [&] {
    const c10::InferenceMode no_gradients;
    const StoredModel stored = FromFile(file);
    model->info_ = {.id = file.checksum.substr(0, kIdDigits),
                    .checksum = file.checksum,
                    .format_version = kFormatVersion,
                    .architecture = stored.architecture,
                    .classes = stored.classes,
                    .has_gate = !stored.fusion.gate.empty(),
                    .training = stored.training.dump(),
                    .device = device.str()};
    *model->parts_ = {
        .fusion = stored.fusion, .shortest = stored.shortest, .longest = stored.longest};
    for (const auto& [name, member] : stored.members) {
      model->info_.members.push_back(name);
      model->parts_->members[name] =
          LoadMember(name, member, static_cast<int>(stored.classes.size()), device);
    }
    const Protein probe = Probe();
    const PredictOptions options;
    return model->Predict({{{&probe, &options}}}).status();
  });
  if (status.ok()) return model;
  return absl::DataLossError(
      absl::StrCat("the model file ", path, " cannot be used: ", status.message()));
}

absl::Status Model::CheckOptions(const PredictOptions& options) const {
  if (!options.member.empty() && !parts_->members.contains(options.member)) {
    return absl::InvalidArgumentError(absl::StrCat("the model has no member ",
                                                   Excerpt(options.member), ": it has ",
                                                   absl::StrJoin(info_.members, ", ")));
  }
  if (!(options.gate_threshold >= 0 && options.gate_threshold <= 1)) {
    return absl::InvalidArgumentError("the gate's threshold must be from 0 to 1");
  }
  return absl::OkStatus();
}

absl::StatusOr<std::vector<Prediction>> Model::Predict(std::span<const Query> queries) const {
  return Guarded(absl::StatusCode::kInternal, [&]() -> absl::StatusOr<std::vector<Prediction>> {
    const c10::InferenceMode no_gradients;
    std::vector<Prediction> predictions(queries.size());
    std::vector<Sum> sums;
    for (size_t i = 0; i < queries.size(); ++i) {
      absl::StatusOr<Route> route =
          ChooseRoute(parts_->fusion, *queries[i].protein, *queries[i].options);
      predictions[i].status = route.status();
      if (!route.ok()) continue;
      predictions[i].cautions = parts_->Cautions(*queries[i].protein, *route);
      sums.push_back({&queries[i], &predictions[i], *std::move(route),
                      std::vector<double>(info_.classes.size())});
    }
    for (const auto& [name, member] : parts_->members) AddMember(name, *member, sums);
    for (Sum& sum : sums) Conclude(sum);
    return predictions;
  });
}

void SetTorchThreads(int threads) { at::set_num_threads(threads); }

}  // namespace bilayer
