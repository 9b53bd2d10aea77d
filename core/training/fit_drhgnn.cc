#include "core/training/fit_drhgnn.h"

#include <ATen/ATen.h>
#include <ATen/Parallel.h>

#include <algorithm>
#include <cmath>

#include "absl/strings/str_cat.h"
#include "core/models/drhgnn_member.h"

namespace bilayer {
namespace {

constexpr int kMostEpochs = 600;
constexpr int kCheckEvery = 25;
constexpr double kDropout = 0.5;
constexpr double kLabelSmoothing = 0.1;

std::vector<Features> DescribeAll(const Examples& examples) {
  std::vector<Features> features(examples.size());
  at::parallel_for(0, std::ssize(examples), 1, [&](int64_t begin, int64_t end) {
    for (int64_t i = begin; i < end; ++i) features[i] = Describe(examples[i]->protein.scores);
  });
  return features;
}

std::vector<Codes> EncodeAll(const Scaler& scaler, const std::vector<Features>& features) {
  std::vector<Codes> codes;
  codes.reserve(features.size());
  for (const Features& row : features) codes.push_back(scaler.Encode(row));
  return codes;
}

at::Tensor Types(const Examples& examples, at::Device device) {
  return Column(examples, &Example::type).to(device, at::kLong);
}

struct Run {
  TrainedDrhgnn model;
  std::vector<double> validation;
};

Run TrainOn(const std::string& name, const Split& split, int classes, int epochs,
            const FitContext& context) {
  TrainedDrhgnn model;
  model.shape.k = std::min(model.shape.k, static_cast<int>(split.kept.size()) - 1);
  const std::vector<Features> features = DescribeAll(split.kept);
  model.scaler = Scaler::Fit(features);
  model.codes = EncodeAll(model.scaler, features);
  for (const Example* example : split.kept) {
    model.ids.push_back(example->id);
    model.labels.push_back(example->type);
  }
  const References references(model.codes, model.shape.k, context.device);
  model.lists = references.lists;
  const at::Tensor x = Dequantise(model.codes, context.device);
  const at::Tensor types = Types(split.kept, context.device);

  Stage stage{.name = name, .schedule = {.epochs = epochs}, .check_every = kCheckEvery};
  stage.initialise = [&] { return InitDrhgnn(model.shape, classes); };
  stage.loss = [&](const Tensors& weights, int, std::mt19937_64&) {
    const auto propagate = [&](int, const at::Tensor& h) { return references.graph.Propagate(h); };
    return at::cross_entropy_loss(DrhgnnForward(model.shape, weights, x, propagate, kDropout),
                                  types, {}, at::Reduction::Mean, /*ignore_index=*/-1,
                                  kLabelSmoothing);
  };
  const std::vector<Codes> queries = EncodeAll(model.scaler, DescribeAll(split.held_out));
  const std::vector<Placement> placements = references.Place(queries);
  if (!queries.empty()) {
    stage.validate = [&](const Tensors& weights) {
      const at::Tensor logits = FrozenDrhgnn(model.shape, weights, references.graph, x)
                                    .Logits(Dequantise(queries, context.device), placements);
      return logits.argmax(1)
          .eq(Types(split.held_out, context.device))
          .mean(at::kDouble)
          .item<double>();
    };
  }
  Trained trained = Train(stage, context);
  model.weights = std::move(trained.weights);
  return {std::move(model), std::move(trained.validation)};
}

}  // namespace

int ChooseCheck(std::span<const double> accuracies, int proteins) {
  const double best = std::ranges::max(accuracies);
  const double enough = best - std::sqrt(best * (1 - best) / proteins);
  int check = static_cast<int>(accuracies.size()) - 1;
  while (accuracies[check] < enough) --check;
  return check;
}

StoredMember FitDrhgnn(const std::string& name, const Examples& examples, int classes, int epochs,
                       const FitContext& context) {
  nlohmann::json training = {{"proteins", examples.size()}};
  if (epochs == 0) {
    const Split split = HoldOut(examples, context.seed);
    TORCH_CHECK(!split.held_out.empty(),
                "no class has the 5 proteins needed to choose the epochs: give --epochs");
    const std::vector<double> accuracies =
        TrainOn(name + "-validation", split, classes, kMostEpochs, context).validation;
    const int check = ChooseCheck(accuracies, static_cast<int>(split.held_out.size()));
    epochs = (check + 1) * kCheckEvery;
    training["validation_accuracy"] = accuracies[check];
    context.report(absl::StrCat(name, ": chose ", epochs, " epochs on ", split.held_out.size(),
                                " held-out proteins"));
  }
  training["epochs"] = epochs;
  StoredMember stored =
      StoreDrhgnn(TrainOn(name, {.kept = examples}, classes, epochs, context).model);
  stored.settings["training"] = training;
  return stored;
}

}  // namespace bilayer
