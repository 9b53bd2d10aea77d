// bilayer features: the five descriptors of each PSSM. It needs no model, so it runs no server.

#include "absl/status/status_macros.h"
#include "client/cli/commands.h"
#include "client/cli/progress.h"
#include "core/features/descriptors.h"
#include "core/io/machine.h"

namespace bilayer {
namespace {

absl::Status DescribeAll(Input& input, TableWriter& table, Tally& tally) {
  const Progress progress(input, tally.total());
  while (const std::optional<Record> record = input.Next()) {
    const absl::StatusOr<Features> values =
        record->status.ok() ? DescribeProtein(record->protein) : record->status;
    table.Text(record->id);
    for (int i = 0; i < kNumFeatures; ++i) values.ok() ? table.Exact((*values)[i]) : table.Empty();
    ABSL_RETURN_IF_ERROR(table.EndRow());
    tally.Add(values.status());
    tally.AddId(record->id);
    for (const Caution& caution : record->protein.cautions)
      Tell(absl::StrCat(record->source, ": ", caution.message));
    if (!values.ok()) Tell(absl::StrCat(record->source, ": ", values.status().message()));
  }
  return absl::OkStatus();
}

}  // namespace

ExitStatus RunFeatures(const CommandOptions& options) {
  absl::StatusOr<std::vector<std::string>> files = FindInputs(options.paths);
  if (!files.ok()) return NothingRan(files.status());
  const absl::StatusOr<Outputs> outputs = OpenOutputs(options.outputs, *files);
  if (!outputs.ok()) return NothingRan(outputs.status());

  std::vector<std::string> columns = FeatureNames();
  columns.insert(columns.begin(), "id");
  TableWriter table(*outputs->results, options.format, columns);
  Input input(*std::move(files), AvailableCpus() - 1);
  Tally tally;
  const absl::Status status = DescribeAll(input, table, tally);
  return EndRun(status, tally, options.strict, input, *outputs->results);
}

}  // namespace bilayer
