#include "core/training/fit_drhgnn.h"

#include <ATen/ATen.h>

#include <algorithm>
#include <cmath>

#include "absl/strings/str_cat.h"
#include "core/hypergraph/parallel.h"

namespace bilayer {
namespace {

constexpr int kMostEpochs = 600;
constexpr int kCheckEvery = 25;
constexpr double kDropout = 0.5;
constexpr double kLabelSmoothing = 0.1;

std::vector<Features> DescribeAll(const Examples& examples) {
  std::vector<Features> features(examples.size());
  ParallelFor(std::ssize(examples), 1, [&](int64_t begin, int64_t end) {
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

// Fills in what `model` knows before training. Returns the codes of the held-out proteins.
std::vector<Codes> Prepare(const MemberKind& kind, const Split& split, const Recipe& recipe,
                           TrainedDrhgnn& model) {
  model.shape = ShapeOf(kind, recipe.hypergraph);
  model.shape.k = std::min(model.shape.k, static_cast<int>(split.kept.size()) - 1);
  const std::vector<Features> features = DescribeAll(split.kept);
  const Scaler whole = Scaler::Fit(features);
  // The descriptors that are not chosen have no steps, so their codes are 0.
  model.scaler.mean = whole.mean;
  for (const auto& [name, offset, size] : model.shape.Descriptors())
    std::copy_n(&whole.steps_per_unit[offset], size, &model.scaler.steps_per_unit[offset]);
  model.codes = EncodeAll(model.scaler, features);
  for (const Example* example : split.kept) {
    model.ids.push_back(example->id);
    model.labels.push_back(example->type);
  }
  return EncodeAll(model.scaler, DescribeAll(split.held_out));
}

// Trains on the vertices of `graph`, the first of which are `labelled`.
Stage MakeStage(const std::string& name, const HgnnShape& shape, const Hypergraph& graph,
                std::span<const Codes> vertices, const Examples& labelled, int classes,
                const FitContext& context) {
  Stage stage{.name = name,
              .schedule = {.epochs = context.recipe.epochs, .rate = context.recipe.RateOr(1e-3)}};
  stage.initialise = [&shape, classes] { return InitDrhgnn(shape, classes); };
  stage.loss =
      [&shape, &graph, codes = CodesAs(vertices, context.device, TrainingType(context.device)),
       types = Types(labelled, context.device)](const Tensors& weights, int, std::mt19937_64&) {
        const at::Tensor logits = DrhgnnForward(
            shape, weights, codes, std::bind_front(&Hypergraph::Propagate, &graph), kDropout);
        return at::cross_entropy_loss(logits.narrow(0, 0, types.size(0)), types, {},
                                      at::Reduction::Mean, /*ignore_index=*/-1, kLabelSmoothing);
      };
  return stage;
}

double Accuracy(const at::Tensor& logits, const Examples& examples) {
  return logits.argmax(1).eq(Types(examples, logits.device())).mean(at::kDouble).item<double>();
}

struct Run {
  TrainedDrhgnn model;
  std::vector<double> validation;
  at::Tensor logits;  // Of the held-out proteins, attached.
};

Run TrainServed(const std::string& name, const MemberKind& kind, const Split& split, int classes,
                bool validate, const FitContext& context) {
  Run run;
  TrainedDrhgnn& model = run.model;
  const std::vector<Codes> queries = Prepare(kind, split, context.recipe, model);
  const References references(model.codes, model.shape, context.device);
  model.lists = references.lists;
  const Attachment attachment = references.graph.Attach(
      references.Place({model.codes, model.shape.Descriptors(), Search::kExhaustive}, queries));
  const auto attach = [&](const Tensors& weights) {
    return FrozenDrhgnn(model.shape, weights, references.graph, model.codes)
        .Logits(queries, attachment);
  };
  Stage stage =
      MakeStage(name, model.shape, references.graph, model.codes, split.kept, classes, context);
  stage.check_every = kCheckEvery;
  if (validate)
    stage.validate = [&](const Tensors& weights) {
      return Accuracy(attach(weights), split.held_out);
    };
  Trained trained = Train(stage, context);
  if (!queries.empty()) run.logits = attach(trained.weights);
  model.weights = std::move(trained.weights);
  run.validation = std::move(trained.validation);
  return run;
}

// The logits of the held-out proteins, under either protocol in which they see one another.
at::Tensor TrainTogether(const std::string& name, const MemberKind& kind, const Split& split,
                         int classes, bool joint, FitContext context) {
  TrainedDrhgnn model;
  std::vector<Codes> scored = Prepare(kind, split, context.recipe, model);
  const int64_t count = std::ssize(scored);
  if (joint) scored.insert(scored.begin(), model.codes.begin(), model.codes.end());
  TORCH_CHECK(std::ssize(scored) > model.shape.k, "a hypergraph needs more than K proteins");
  const References references(scored, model.shape, context.device);
  const at::Tensor codes = CodesAs(scored, context.device);
  const auto classify = [&](const Tensors& weights) {
    return DrhgnnForward(model.shape, weights, codes,
                         std::bind_front(&Hypergraph::Propagate, &references.graph))
        .narrow(0, -count, count);
  };
  if (joint) {
    const Stage stage =
        MakeStage(name, model.shape, references.graph, scored, split.kept, classes, context);
    return classify(Train(stage, context).weights);
  }

  const References training(model.codes, model.shape, context.device);
  Stage stage =
      MakeStage(name, model.shape, training.graph, model.codes, split.kept, classes, context);
  at::Tensor best;
  stage.validate = [&](const Tensors& weights) {
    const at::Tensor logits = classify(weights);
    const double accuracy = Accuracy(logits, split.held_out);
    if (!best.defined() || accuracy > Accuracy(best, split.held_out)) best = logits;
    return accuracy;
  };
  context.checkpoints.clear();  // One would not hold `best`.
  Train(stage, context);
  return best;
}

}  // namespace

int ChooseCheck(std::span<const double> accuracies, int proteins) {
  const double best = std::ranges::max(accuracies);
  const double enough = best - std::sqrt(best * (1 - best) / proteins);
  int check = static_cast<int>(accuracies.size()) - 1;
  while (accuracies[check] < enough) --check;
  return check;
}

StoredMember FitDrhgnn(const std::string& name, const MemberKind& kind, const Examples& examples,
                       int classes, const FitContext& context) {
  if (context.recipe.hypergraph.k >= std::ssize(examples))
    context.report(absl::StrCat("warning: ", name, " has too few proteins for a K over ",
                                examples.size() - 1));
  nlohmann::json training = {{"proteins", examples.size()}};
  FitContext chosen = context;
  int& epochs = chosen.recipe.epochs;
  if (epochs == 0) {
    const Split split = HoldOut(examples, context.seed);
    TORCH_CHECK(!split.held_out.empty(),
                "no class has the 5 proteins needed to choose the epochs: give --epochs");
    epochs = kMostEpochs;
    const std::vector<double> accuracies =
        TrainServed(name + "-validation", kind, split, classes, /*validate=*/true, chosen)
            .validation;
    const int check = ChooseCheck(accuracies, static_cast<int>(split.held_out.size()));
    epochs = (check + 1) * kCheckEvery;
    training["validation_accuracy"] = accuracies[check];
    context.report(absl::StrCat(name, ": chose ", epochs, " epochs on ", split.held_out.size(),
                                " held-out proteins"));
  }
  training["epochs"] = epochs;
  StoredMember stored = StoreDrhgnn(
      TrainServed(name, kind, {.kept = examples}, classes, /*validate=*/false, chosen).model);
  stored.settings["training"] = training;
  return stored;
}

std::vector<int> TrainAndClassify(const std::string& name, const MemberKind& kind,
                                  const Split& split, int classes, Protocol protocol,
                                  const FitContext& context) {
  const at::Tensor logits =
      protocol == Protocol::kServed
          ? TrainServed(name, kind, split, classes, /*validate=*/false, context).logits
          : TrainTogether(name, kind, split, classes, protocol == Protocol::kJoint, context);
  const at::Tensor types = logits.argmax(1).to(at::kCPU, at::kInt);
  return {types.const_data_ptr<int>(), types.const_data_ptr<int>() + types.numel()};
}

}  // namespace bilayer
