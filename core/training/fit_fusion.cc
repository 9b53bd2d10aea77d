#include "core/training/fit_fusion.h"

#include <ATen/ATen.h>

#include <algorithm>

#include "absl/strings/str_format.h"

namespace bilayer {
namespace {

// Held-out proteins of one kind, and each member's scores for them.
struct Scored {
  Examples examples;
  std::map<std::string, MemberScores> scores;
};

template <class Wanted>
Scored Score(const std::map<std::string, std::unique_ptr<Member>>& members,
             const Examples& held_out, bool with_profiles, Wanted wanted) {
  Scored scored;
  std::vector<const Protein*> proteins;
  for (const Example* example : held_out) {
    if (!wanted(*example)) continue;
    scored.examples.push_back(example);
    proteins.push_back(&example->protein);
  }
  for (const auto& [name, member] : members) {
    if (KindOf(name).reads_profile && !with_profiles) continue;
    TORCH_CHECK(!proteins.empty(), "too few proteins to hold some out for ", name,
                ": a class needs at least 5");
    scored.scores[name] = member->Score(proteins, /*with_nearest=*/false);
  }
  return scored;
}

// Each member's scores for the same proteins.
using Inputs = std::map<std::string, at::Tensor>;

struct Fitted {
  MemberWeights weights;
  double bias = 0;
  at::Tensor sum;
};

// Minimises `total_loss` of the weighted sum. A normal prior on each weight's logarithm keeps the
// weights positive, and finite even where the held-out proteins are all called right.
Fitted FitWeights(const std::string& name, const Inputs& inputs,
                  const std::function<at::Tensor(const at::Tensor&)>& total_loss,
                  FitContext context) {
  context.device = at::kCPU;
  context.report = [](std::string_view) {};
  const auto combine = [&](const Tensors& weights) {
    at::Tensor sum = weights.at("bias");
    for (const auto& [member, scores] : inputs) sum = sum + weights.at(member).exp() * scores;
    return sum;
  };
  Stage stage{.name = "fusion-" + name,
              .schedule = {.steps_per_epoch = 500, .rate = 0.1, .one_cycle = true}};
  stage.initialise = [&] {
    Tensors weights = {{"bias", at::zeros({1})}};
    for (const auto& [member, scores] : inputs) weights[member] = at::zeros({1});
    return weights;
  };
  stage.loss = [&](const Tensors& weights, int, std::mt19937_64&) {
    at::Tensor loss = total_loss(combine(weights));
    for (const auto& [member, weight] : weights) loss = loss + weight.square().sum() / 2;
    return loss;
  };
  const Tensors weights = Train(stage, context).weights;
  Fitted fitted{.bias = weights.at("bias").item<double>(), .sum = combine(weights)};
  for (const auto& [member, scores] : inputs)
    fitted.weights[member] = weights.at(member).exp().item<double>();
  return fitted;
}

class FusionFitter {
 public:
  FusionFitter(const FitContext& context, nlohmann::json& record)
      : context_(context), record_(record) {}

  // Fuses the members of `scored`, or just the one called `only`.
  MemberWeights Types(const std::string& name, const Scored& scored, std::string_view only = "") {
    Inputs inputs;
    for (const auto& [member, scores] : scored.scores) {
      if (only.empty() || member == only) inputs[member] = scores.logits;
    }
    const at::Tensor types = Column(scored.examples, &Example::type).to(at::kLong);
    const auto loss = [&](const at::Tensor& sum) {
      return at::cross_entropy_loss(sum, types, {}, at::Reduction::Sum);
    };
    const Fitted fitted = FitWeights(name, inputs, loss, context_);
    Record(name, fitted.sum.argmax(1).eq(types));
    return fitted.weights;
  }

  Fitted Gate(const Scored& scored) {
    Inputs inputs;
    for (const auto& [member, scores] : scored.scores) inputs[member] = scores.gate;
    const at::Tensor membrane = Column(scored.examples, &Example::membrane);
    // The same mix of examples as the networks were trained on.
    const at::Tensor weights = Column(scored.examples, &Example::gate_weight) *
                               Column(scored.examples, &Example::draw_rate);
    const auto loss = [&](const at::Tensor& sum) {
      return at::binary_cross_entropy_with_logits(sum, membrane, weights, {}, at::Reduction::Sum);
    };
    Fitted fitted = FitWeights("gate", inputs, loss, context_);
    const at::Tensor right = fitted.sum.gt(0).eq(membrane);
    const at::Tensor typed = Column(scored.examples, &Example::has_type).gt(0);
    Record("gate, proteins with a type", right.masked_select(typed));
    Record("gate, other proteins", right.masked_select(~typed));
    return fitted;
  }

 private:
  void Record(const std::string& name, const at::Tensor& right) {
    const auto accuracy = right.mean(at::kDouble).item<double>();
    record_[name] = {{"proteins", right.size(0)}, {"accuracy", accuracy}};
    context_.report(absl::StrFormat("held out: %s: accuracy %.4f on %d proteins", name, accuracy,
                                    right.size(0)));
  }

  const FitContext& context_;
  nlohmann::json& record_;
};

}  // namespace

Fusion FitFusion(const std::map<std::string, StoredMember>& members, const Examples& held_out,
                 int classes, const FitContext& context, nlohmann::json& record) {
  std::map<std::string, std::unique_ptr<Member>> loaded;
  for (const auto& [name, stored] : members)
    loaded[name] = LoadMember(name, stored, classes, context.device);
  FusionFitter fitter(context, record);
  Fusion fusion;

  const Scored sequences = Score(loaded, held_out, false, std::mem_fn(&Example::has_type));
  fusion.sequence = fitter.Types("sequence", sequences);
  for (const auto& [name, scores] : sequences.scores)
    fusion.alone.merge(fitter.Types(name, sequences, name));
  if (sequences.scores.size() < members.size()) {
    const Scored profiles = Score(loaded, held_out, true, std::mem_fn(&Example::has_profile));
    fusion.profile = fitter.Types("profile", profiles);
    for (const auto& [name, scores] : profiles.scores) {
      if (!fusion.alone.contains(name)) fusion.alone.merge(fitter.Types(name, profiles, name));
    }
  }
  if (sequences.scores.at(std::string(kSequenceNet.name)).gate.defined()) {
    Fitted gate = fitter.Gate(Score(loaded, held_out, false, [](const Example&) { return true; }));
    fusion.gate = std::move(gate.weights);
    fusion.gate_bias = gate.bias;
  }
  return fusion;
}

}  // namespace bilayer
