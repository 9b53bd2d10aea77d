#include "client/cli/scorecard.h"

#include <algorithm>
#include <nlohmann/json.hpp>

namespace bilayer {
namespace {

constexpr std::string_view kMembrane = "membrane";

std::vector<std::string> WithNonMembrane(std::vector<std::string> classes) {
  classes.emplace_back(kNonMembrane);
  return classes;
}

void AddProportion(double proportion, int64_t trials, TableWriter& table) {
  const auto [low, high] = WilsonInterval(proportion, trials);
  table.Fixed(proportion).Fixed(low).Fixed(high);
}

}  // namespace

Scorecard::Score::Score(std::string score_name, std::vector<std::string> class_names)
    : name(std::move(score_name)),
      classes(std::move(class_names)),
      matrix(static_cast<int>(classes.size())) {}

bool Scorecard::Score::Add(std::string_view truth, std::string_view called, double confidence) {
  const auto row = std::ranges::find(classes, truth), column = std::ranges::find(classes, called);
  if (row == classes.end() || column == classes.end()) return false;
  matrix.Add(static_cast<int>(row - classes.begin()), static_cast<int>(column - classes.begin()));
  calibration.Add(confidence, truth == called);
  return true;
}

Scorecard::Scorecard(const v1::ModelInfo& model)
    : has_gate_(model.has_gate()),
      type_("type", {model.classes().begin(), model.classes().end()}),
      prediction_("prediction", WithNonMembrane(type_.classes)),
      gate_("gate", WithNonMembrane({std::string(kMembrane)})) {}

bool Scorecard::Knows(const std::string& label) const {
  return std::ranges::count(type_.classes, label) > 0 ||
         (has_gate_ && std::ranges::count(gate_.classes, label) > 0);
}

bool Scorecard::Add(const std::string& label, const v1::Result& result) {
  float most = 0;
  for (const v1::ClassProbability& entry : result.probabilities())
    most = std::max(most, entry.probability());
  const bool typed = type_.Add(label, result.type(), most);
  if (!result.has_p_membrane()) return typed;
  prediction_.Add(label, result.prediction(), result.confidence());
  const bool passed = result.prediction() != kNonMembrane;
  return gate_.Add(label == kNonMembrane ? kNonMembrane : kMembrane,
                   passed ? kMembrane : kNonMembrane,
                   passed ? result.p_membrane() : 1 - result.p_membrane());
}

std::vector<const Scorecard::Score*> Scorecard::Used() const {
  std::vector<const Score*> scores = {&type_, &prediction_, &gate_};
  std::erase_if(scores, [](const Score* score) { return score->matrix.total() == 0; });
  return scores;
}

bool Scorecard::empty() const { return Used().empty(); }

Json Scorecard::ToJson(int not_scored) const {
  Json scores = Json::array();
  for (const Score* score : Used()) {
    const ConfusionMatrix& matrix = score->matrix;
    Json counts, bins;
    for (int truth = 0; truth < matrix.classes(); ++truth) {
      for (int called = 0; called < matrix.classes(); ++called)
        counts[truth].push_back(matrix.count(truth, called));
    }
    for (const Calibration::Bin& bin : score->calibration.bins())
      bins.push_back({{"calls", bin.calls}, {"right", bin.right}, {"confidence", bin.confidence}});
    scores.push_back({{"name", score->name},
                      {"classes", score->classes},
                      {"proteins", matrix.total()},
                      {"not_scored", not_scored},
                      {"accuracy", matrix.Accuracy()},
                      {"macro_f1", matrix.MacroF1()},
                      {"mcc", matrix.Mcc()},
                      {"calibration_error", score->calibration.ExpectedError()},
                      {"confusion", counts},
                      {"calibration", bins}});
  }
  return scores;
}

absl::Status Scorecard::Write(OutputFile& out, Format format, int not_scored) const {
  const std::vector<const Score*> scores = Used();
  absl::Status status;
  const auto next_table = [&](const std::vector<std::string>& columns) {
    if (format != Format::kJsonl) status.Update(out.Write("\n"));
    return TableWriter(out, format, columns);
  };

  TableWriter summary(
      out, format,
      {"scored", "proteins", "not_scored", "accuracy", "macro_f1", "mcc", "calibration_error"});
  for (const Score* score : scores) {
    const ConfusionMatrix& matrix = score->matrix;
    summary.Text(score->name).Integer(matrix.total()).Integer(not_scored).Fixed(matrix.Accuracy());
    status.Update(summary.Fixed(matrix.MacroF1())
                      .Fixed(matrix.Mcc())
                      .Fixed(score->calibration.ExpectedError())
                      .EndRow());
  }

  TableWriter each = next_table({"scored", "class", "proteins", "sensitivity", "sensitivity_low",
                                 "sensitivity_high", "precision", "precision_low", "precision_high",
                                 "specificity", "accuracy", "f1", "mcc"});
  for (const Score* score : scores) {
    for (int i = 0; i < score->matrix.classes(); ++i) {
      const ClassMetrics m = score->matrix.ForClass(i);
      each.Text(score->name).Text(score->classes[i]).Integer(m.support);
      AddProportion(m.sensitivity, m.support, each);
      AddProportion(m.precision, m.predicted, each);
      status.Update(each.Fixed(m.specificity).Fixed(m.accuracy).Fixed(m.f1).Fixed(m.mcc).EndRow());
    }
  }

  for (const Score* score : scores) {
    std::vector<std::string> columns = {"scored", "label"};
    for (const std::string& name : score->classes) columns.push_back("as_" + name);
    TableWriter confusion = next_table(columns);
    for (int truth = 0; truth < score->matrix.classes(); ++truth) {
      confusion.Text(score->name).Text(score->classes[truth]);
      for (int called = 0; called < score->matrix.classes(); ++called)
        confusion.Integer(score->matrix.count(truth, called));
      status.Update(confusion.EndRow());
    }
  }
  return status;
}

}  // namespace bilayer
