#include "client/cli/scorecard.h"

#include <algorithm>

namespace bilayer {

Scorecard::Scorecard(const v1::ModelInfo& model)
    : classes_(model.classes().begin(), model.classes().end()), types_(model.classes_size()) {}

int Scorecard::IndexOf(const std::string& name) const {
  return static_cast<int>(std::ranges::find(classes_, name) - classes_.begin());
}

void Scorecard::Add(const std::string& label, const v1::Result& result) {
  types_.Add(IndexOf(label), IndexOf(result.type()));
}

absl::Status Scorecard::Write(std::FILE* out, Format format, int not_scored) const {
  const auto start_table = [&](const std::vector<std::string>& columns) {
    if (format != Format::kJsonl) std::fputc('\n', out);
    return TableWriter(out, format, columns);
  };
  TableWriter summary(out, format,
                      {"scored", "proteins", "not_scored", "accuracy", "macro_f1", "mcc"});
  summary.Text("type").Integer(types_.total()).Integer(not_scored);
  absl::Status status =
      summary.Fixed(types_.Accuracy()).Fixed(types_.MacroF1()).Fixed(types_.Mcc()).EndRow();

  TableWriter each = start_table({"scored", "class", "proteins", "sensitivity", "specificity",
                                  "precision", "accuracy", "f1", "mcc"});
  for (int i = 0; i < types_.classes(); ++i) {
    const ClassMetrics m = types_.ForClass(i);
    each.Text("type").Text(classes_[i]).Integer(m.support);
    for (const double value : {m.sensitivity, m.specificity, m.precision, m.accuracy, m.f1, m.mcc})
      each.Fixed(value);
    status.Update(each.EndRow());
  }

  std::vector<std::string> columns = {"scored", "label"};
  for (const std::string& name : classes_) columns.push_back("as_" + name);
  TableWriter confusion = start_table(columns);
  for (int truth = 0; truth < types_.classes(); ++truth) {
    confusion.Text("type").Text(classes_[truth]);
    for (int called = 0; called < types_.classes(); ++called)
      confusion.Integer(types_.count(truth, called));
    status.Update(confusion.EndRow());
  }
  return status;
}

}  // namespace bilayer
