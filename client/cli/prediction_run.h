// What `predict` and `evaluate` share: profiles, the server, progress, the report and the manifest.

#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "client/cli/commands.h"
#include "client/cli/json.h"
#include "client/cli/profiles/profile_finder.h"
#include "client/cli/report/report.h"
#include "client/cli/session.h"

namespace bilayer {

class PredictionRun {
 public:
  // Checks all that can be checked before the work. No output may replace one of `files_read`.
  // `options` and `tally` must outlive the run.
  static absl::StatusOr<std::unique_ptr<PredictionRun>> Open(const CommandOptions& options,
                                                             std::vector<std::string> files_read,
                                                             Tally& tally);

  const v1::ModelInfo& model() const { return session_.client->model(); }
  OutputFile& results() const { return *outputs_.results; }

  // Gives `emit` each record's result, in order, and then counts it. `labels`, if any, has one for
  // each record.
  absl::Status Classify(Input& input, ResultSink emit, const std::vector<std::string>& labels = {});

  // As EndRun(), and then writes the report, with any `scores`, and the manifest.
  ExitStatus End(const absl::Status& status, Input& input, const Json* scores = nullptr);

 private:
  PredictionRun(const CommandOptions& options, Tally& tally) : options_(options), tally_(tally) {}

  const CommandOptions& options_;
  Tally& tally_;
  std::unique_ptr<ProfileFinder> profiles_;  // Null if there is nowhere to look.
  Outputs outputs_;
  Session session_;
  std::optional<Report> report_;
};

}  // namespace bilayer
