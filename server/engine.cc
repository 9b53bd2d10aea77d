#include "server/engine.h"

#include <deque>

#include "absl/status/status_macros.h"
#include "absl/time/clock.h"
#include "server/messages.h"

namespace bilayer {
namespace {

BatcherOptions BatcherFor(const Model& model, const ServerOptions& options) {
  BatcherOptions batcher{.workers = options.threads,
                         .warm_up = [&model] { model.SelfCheck().IgnoreError(); }};
  // A GPU needs larger batches to repay its launches.
  if (model.info().device != "cpu") batcher.batch_residues *= 4;
  return batcher;
}

}  // namespace

Engine::Engine(const Model& model, const ServerOptions& options, Log& log,
               std::function<void(const absl::Status&)> on_fatal)
    : model_(model),
      log_(log),
      on_fatal_(std::move(on_fatal)),
      admission_({options.max_queue_residues, options.max_queue_mib << 20, options.max_streams}),
      metrics_(model, admission_),
      calls_(absl::Seconds(options.stall_seconds), metrics_, log),
      batcher_(BatcherFor(model, options),
               [this](std::span<const BatchItem> batch) { Process(batch); }) {}

absl::Status Engine::Admit(Job& job) {
  ABSL_ASSIGN_OR_RETURN(const Load load, job.Check(model_));
  auto ticket = job.method() == Method::kPredictStream ? admission_.AdmitFromStream(load)
                                                       : admission_.AdmitCall(load);
  if (ticket == nullptr) {
    metrics_.CountShed(/*for_streams=*/false);
    return absl::UnavailableError(
        absl::StrCat("the server's queue is at its limit of ", admission_.limits().residues,
                     " residues or ", admission_.limits().bytes >> 20, " MiB: try again later"));
  }
  job.Hold(std::move(ticket), metrics_);
  return absl::OkStatus();
}

absl::StatusOr<std::unique_ptr<Admission::Ticket>> Engine::AdmitStream() {
  if (auto ticket = admission_.AdmitStream()) return ticket;
  metrics_.CountShed(/*for_streams=*/true);
  return absl::UnavailableError(absl::StrCat("the server is at its limit of ",
                                             admission_.limits().streams,
                                             " open streams: try again later"));
}

void Engine::Process(std::span<const BatchItem> batch) {
  const absl::Time start = absl::Now();
  std::deque<Protein> proteins;
  std::vector<Query> queries;
  std::vector<v1::Result*> results;
  for (const auto& [batch_job, index] : batch) {
    Job& job = static_cast<Job&>(*batch_job);
    if (index == 0) metrics_.ObserveStage("queue", start - job.arrival());
    std::vector<Record> records = job.Read(index);
    if (job.method() == Method::kExtractFeatures) {
      job.SetFeatures(index, records);
      continue;
    }
    const std::span<v1::Result> started = job.StartResults(index, records, model_.info());
    for (size_t i = 0; i < records.size(); ++i) {
      if (records[i].status.ok()) {
        queries.push_back({&proteins.emplace_back(std::move(records[i].protein)), &job.options()});
        results.push_back(&started[i]);
      } else {
        metrics_.CountProtein(records[i].status);
      }
    }
  }
  metrics_.ObserveStage("parse", absl::Now() - start);
  if (queries.empty()) return;

  metrics_.ObserveBatch(queries.size());
  const absl::StatusOr<std::vector<Prediction>> predictions = model_.Predict(
      queries,
      [&](std::string_view member, absl::Duration took) { metrics_.ObserveStage(member, took); });
  if (predictions.ok()) {
    for (size_t i = 0; i < results.size(); ++i) {
      AddPrediction((*predictions)[i], model_.info(), *results[i]);
      metrics_.CountPrediction((*predictions)[i]);
    }
    return;
  }

  // A failure that a known-good protein meets too is the device's, and another replica may answer.
  log_.Write("batch_failed", {{"message", predictions.status().message()}});
  const absl::Status device = model_.SelfCheck();
  if (!device.ok()) on_fatal_(device);
  const absl::Status status =
      device.ok() ? predictions.status() : absl::UnavailableError("the server's device has failed");
  for (const BatchItem& item : batch) static_cast<Job*>(item.job)->Fail(status);
}

}  // namespace bilayer
