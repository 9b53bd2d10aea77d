// bilayer features: the five descriptors of each PSSM. It needs no model, so it runs no server.

#include "client/cli/commands.h"
#include "client/cli/session.h"
#include "core/features/descriptors.h"

namespace bilayer {

ExitStatus RunFeatures(const CommandOptions& options) {
  absl::StatusOr<std::vector<std::string>> files = FindInputs(options.paths);
  if (!files.ok()) return NothingRan(files.status());

  std::vector<std::string> columns = FeatureNames();
  columns.insert(columns.begin(), "id");
  TableWriter table(stdout, options.format, columns);
  MultiFileReader reader(*std::move(files));
  Tally tally;
  while (const std::optional<Record> record = reader.Next()) {
    const absl::StatusOr<Features> values =
        record->status.ok() ? DescribeProtein(record->protein) : record->status;
    table.Text(record->id);
    for (int i = 0; i < kNumFeatures; ++i) values.ok() ? table.Exact((*values)[i]) : table.Empty();
    if (const absl::Status status = table.EndRow(); !status.ok())
      return tally.Stopped(status, reader.CountAll());
    tally.Add(values.status());
    for (const Caution& caution : record->protein.cautions)
      Tell(absl::StrCat(record->source, ": ", caution.message));
    if (!values.ok()) Tell(absl::StrCat(record->source, ": ", values.status().message()));
  }
  return tally.Finished(options.strict);
}

}  // namespace bilayer
