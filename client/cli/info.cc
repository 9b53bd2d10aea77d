// bilayer info: which model answers, and where.

#include "absl/strings/str_join.h"
#include "client/cli/commands.h"
#include "client/cli/session.h"

namespace bilayer {

ExitStatus RunInfo(const CommandOptions& options) {
  const absl::StatusOr<Session> session = OpenSession(options);
  if (!session.ok()) return NothingRan(session.status());
  const v1::ModelInfo& model = session->client->model();
  OutputFile out;
  TableWriter table(out, options.format, {"property", "value"});
  absl::Status status;
  const auto add = [&](std::string_view name, std::string_view value) {
    status.Update(table.Text(name).Text(value).EndRow());
  };
  add("model", model.id());
  add("checksum", model.checksum());
  add("format_version", absl::StrCat(model.format_version()));
  add("architecture", model.architecture());
  add("members", absl::StrJoin(model.members(), ","));
  add("classes", absl::StrJoin(model.classes(), ","));
  add("gate", model.has_gate() ? "yes" : "no");
  add("device", model.device());
  add("server_version", model.server_version());
  add("training", model.training());
  return status.ok() ? ExitStatus::kOk : NothingRan(status);
}

}  // namespace bilayer
