#include "core/models/model.h"

#include <ATen/ATen.h>
#include <ATen/Parallel.h>
#include <c10/core/InferenceMode.h>

#include <algorithm>

#include "absl/status/status_macros.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "core/io/line_reader.h"
#include "core/models/drhgnn_member.h"
#include "core/models/model_file.h"

namespace bilayer {

struct Model::Parts {
  std::unique_ptr<Member> drhgnn;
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
    model->info_ = {.id = file.checksum.substr(0, kIdDigits),
                    .checksum = file.checksum,
                    .format_version = kFormatVersion,
                    .architecture = file.metadata.at("architecture"),
                    .classes = file.metadata.at("classes"),
                    .members = {"drhgnn"},
                    .training = file.metadata.at("training").dump(),
                    .device = device.str()};
    model->parts_->drhgnn =
        LoadDrhgnn({file.metadata.at("members").at("drhgnn"), Group(file.tensors, "drhgnn")},
                   static_cast<int>(model->info_.classes.size()), device);
    const Protein probe{.scores = std::vector<int8_t>(size_t{kMinResidues} * kNumAminoAcids)};
    const PredictOptions options;
    return model->Predict({{{&probe, &options}}}).status();
  });
  if (status.ok()) return model;
  return absl::DataLossError(
      absl::StrCat("the model file ", path, " cannot be used: ", status.message()));
}

absl::Status Model::CheckOptions(const PredictOptions& options) const {
  if (!options.member.empty() && std::ranges::count(info_.members, options.member) == 0) {
    return absl::InvalidArgumentError(absl::StrCat("the model has no member ",
                                                   Excerpt(options.member), ": it has ",
                                                   absl::StrJoin(info_.members, ", ")));
  }
  return absl::OkStatus();
}

absl::StatusOr<std::vector<Prediction>> Model::Predict(std::span<const Query> queries) const {
  return Guarded(absl::StatusCode::kInternal, [&]() -> absl::StatusOr<std::vector<Prediction>> {
    const c10::InferenceMode no_gradients;
    std::vector<Prediction> predictions(queries.size());
    std::vector<const Protein*> proteins;
    bool with_nearest = false;
    for (const Query& query : queries) {
      if (!query.protein->scores.empty()) proteins.push_back(query.protein);
      with_nearest |= query.options->with_nearest;
    }
    MemberScores scores;
    if (!proteins.empty()) scores = parts_->drhgnn->Score(proteins, with_nearest);
    for (size_t i = 0, row = 0; i < queries.size(); ++i) {
      Prediction& prediction = predictions[i];
      if (queries[i].protein->scores.empty()) {
        prediction.status = absl::InvalidArgumentError("this model needs a PSSM");
        continue;
      }
      const at::Tensor p = scores.logits[static_cast<int64_t>(row)].softmax(0);
      prediction.probabilities.assign(p.const_data_ptr<float>(),
                                      p.const_data_ptr<float>() + p.numel());
      prediction.type = p.argmax().item<int>();
      if (queries[i].options->with_nearest) prediction.nearest = std::move(scores.nearest[row]);
      ++row;
    }
    return predictions;
  });
}

void SetTorchThreads(int threads) { at::set_num_threads(threads); }

}  // namespace bilayer
