// bilayer predict: one row a protein.

#include "absl/strings/str_join.h"
#include "client/cli/commands.h"
#include "client/cli/prediction_run.h"
#include "client/cli/result_names.h"
#include "core/io/machine.h"

namespace bilayer {
namespace {

std::vector<std::string> Columns(const v1::ModelInfo& model) {
  std::vector<std::string> columns = {"id",         "length", "prediction",
                                      "confidence", "type",   "p_membrane"};
  for (const std::string& type : model.classes()) columns.push_back("p_" + type);
  columns.insert(columns.end(), {"evidence", "status", "flags", "message", "source", "model"});
  return columns;
}

absl::Status WriteRow(const v1::Result& result, int classes, TableWriter& table) {
  table.Text(result.id());
  result.length() > 0 ? table.Integer(result.length()) : table.Empty();
  if (result.status() == v1::STATUS_OK) {
    table.Text(result.prediction()).Fixed(result.confidence()).Text(result.type());
    result.has_p_membrane() ? table.Fixed(result.p_membrane()) : table.Empty();
    for (const v1::ClassProbability& entry : result.probabilities())
      table.Fixed(entry.probability());
    table.Text(EvidenceName(result.evidence()));
  } else {
    for (int i = 0; i < 4 + classes + 1; ++i) table.Empty();
  }
  table.Text(StatusName(result.status())).Text(absl::StrJoin(result.flags(), ","));
  table.Text(result.status() == v1::STATUS_ERROR
                 ? absl::StrCat(result.tag(), ": ", result.message())
                 : result.message());
  return table.Text(result.tag()).Text(result.model_id()).HoldRow();
}

}  // namespace

ExitStatus RunPredict(const CommandOptions& options) {
  absl::StatusOr<std::vector<std::string>> files = FindInputs(options.paths);
  if (!files.ok()) return NothingRan(files.status());
  Tally tally;
  const auto opened = PredictionRun::Open(options, *files, tally);
  if (!opened.ok()) return NothingRan(opened.status());
  PredictionRun& run = **opened;

  TableWriter table(run.results(), options.format, Columns(run.model()));
  // One core sends, and half the rest are left for a private server.
  Input input(*std::move(files), (AvailableCpus() - 1) / 2);
  const absl::Status status = run.Classify(input, [&](const v1::Result& result) {
    return WriteRow(result, run.model().classes_size(), table);
  });
  return run.End(status, input);
}

}  // namespace bilayer
