// bilayer predict: one row a protein.

#include "absl/status/status_macros.h"
#include "absl/strings/str_join.h"
#include "client/cli/commands.h"
#include "client/cli/session.h"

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
    table.Text(result.evidence() == v1::EVIDENCE_PSSM ? "pssm" : "sequence").Text("ok");
  } else {
    for (int i = 0; i < 4 + classes + 1; ++i) table.Empty();
    table.Text(result.status() == v1::STATUS_SKIPPED ? "skipped" : "error");
  }
  table.Text(absl::StrJoin(result.flags(), ","));
  table.Text(result.status() == v1::STATUS_ERROR
                 ? absl::StrCat(result.tag(), ": ", result.message())
                 : result.message());
  return table.Text(result.tag()).Text(result.model_id()).EndRow();
}

}  // namespace

ExitStatus RunPredict(const CommandOptions& options) {
  absl::StatusOr<std::vector<std::string>> files = FindInputs(options.paths);
  if (!files.ok()) return NothingRan(files.status());
  const absl::StatusOr<Session> session = OpenSession(options);
  if (!session.ok()) return NothingRan(session.status());

  const v1::ModelInfo& model = session->client->model();
  TableWriter table(stdout, options.format, Columns(model));
  MultiFileReader reader(*std::move(files));
  Tally tally;
  const absl::Status status = session->client->PredictAll(
      options.predict, [&] { return reader.Next(); },
      [&](const v1::Result& result) -> absl::Status {
        ABSL_RETURN_IF_ERROR(WriteRow(result, model.classes_size(), table));
        tally.Add(result.status());
        return absl::OkStatus();
      });
  if (status.ok()) return tally.Finished(options.strict);
  return tally.Stopped(status, absl::IsInvalidArgument(status) ? 0 : reader.CountAll());
}

}  // namespace bilayer
