#include "client/cli/prediction_run.h"

#include <deque>
#include <nlohmann/json.hpp>

#include "absl/status/status_macros.h"
#include "client/cli/manifest.h"
#include "client/cli/profiles/profile_queue.h"
#include "client/cli/progress.h"

namespace bilayer {

absl::StatusOr<std::unique_ptr<PredictionRun>> PredictionRun::Open(
    const CommandOptions& options, std::vector<std::string> files_read, Tally& tally) {
  std::unique_ptr<PredictionRun> run(new PredictionRun(options, tally));
  const TlsFiles& tls = options.client.tls_files;
  files_read.insert(files_read.end(),
                    {options.private_server.model, tls.authority, tls.certificate, tls.key});
  if (options.profiles.any()) {
    ABSL_ASSIGN_OR_RETURN(run->profiles_, ProfileFinder::Open(options.profiles));
    std::ranges::move(run->profiles_->files(), std::back_inserter(files_read));
  }
  ABSL_ASSIGN_OR_RETURN(run->outputs_, OpenOutputs(options.outputs, files_read));
  ABSL_ASSIGN_OR_RETURN(run->session_, OpenSession(options));
  if (run->outputs_.report != nullptr) run->report_.emplace(*run->outputs_.report);
  return run;
}

absl::Status PredictionRun::Classify(Input& input, ResultSink emit,
                                     const std::vector<std::string>& labels) {
  const Progress progress(input, tally_.total());
  v1::PredictOptions predict = options_.predict;
  predict.set_with_nearest(report_.has_value());
  std::deque<std::string> unanswered;  // Their residues, which the report plots.
  const auto send = [&](std::optional<Record> record) {
    if (record && report_) unanswered.push_back(record->protein.residues);
    return record;
  };
  const auto receive = [&](const v1::Result& result) -> absl::Status {
    ABSL_RETURN_IF_ERROR(emit(result));
    const int64_t index = tally_.total();
    tally_.Add(result);
    if (!report_) return absl::OkStatus();
    const std::string residues = std::move(unanswered.front());
    unanswered.pop_front();
    return report_->Add(result, residues, labels.empty() ? "" : labels[index]);
  };
  const auto flush = [&] { return results().Flush(); };
  Client& client = *session_.client;
  if (profiles_ == nullptr)
    return client.PredictAll(predict, [&] { return send(input.Next()); }, receive, flush);

  // PredictAll() reads hundreds of records before it emits one, and a search may take minutes. So
  // each call ends once the next profile keeps it waiting.
  constexpr absl::Duration kPatience = absl::Milliseconds(250);
  ProfileQueue queue(input, *profiles_, options_.private_server.threads);
  while (queue.WaitForNext(absl::InfiniteFuture())) {
    const absl::Time deadline = absl::Now() + kPatience;
    const auto next = [&] {
      return queue.WaitForNext(deadline) ? send(queue.Take()) : std::nullopt;
    };
    ABSL_RETURN_IF_ERROR(client.PredictAll(predict, next, receive, flush));
  }
  return absl::OkStatus();
}

ExitStatus PredictionRun::End(const absl::Status& status, Input& input, const Json* scores) {
  results().Flush().IgnoreError();  // Rows are left only if the run has already failed.
  const ExitStatus exit = EndRun(status, tally_, options_.strict, input, *outputs_.results);
  if (exit > ExitStatus::kSomeErrors || (!report_ && outputs_.manifest == nullptr)) return exit;
  const Json manifest =
      Manifest(options_, model(), profiles_ == nullptr ? nullptr : profiles_->blast(), tally_);
  absl::Status written = report_ ? report_->Finish(manifest, scores) : absl::OkStatus();
  if (outputs_.manifest != nullptr) {
    const absl::Status wrote = outputs_.manifest->Write(Dump(manifest, 2) + "\n");
    written.Update(wrote.ok() ? outputs_.manifest->Commit() : wrote);
  }
  if (written.ok()) return exit;
  Tell(absl::StrCat("no protein went unanswered, but the run ended early: ", written.message()));
  return ExitStatus::kEndedEarly;
}

}  // namespace bilayer
