#include "server/engine.h"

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
      batching_(BatcherFor(model, options)),
      admission_({options.max_queue_residues, options.max_queue_mib << 20, options.max_streams}),
      metrics_(model, admission_),
      calls_(absl::Seconds(options.stall_seconds), metrics_, log),
      batcher_(batching_, [this](std::span<const BatchItem> batch) { Process(batch); }) {}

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
  std::vector<Pending> pending;
  for (const auto& [batch_job, index] : batch) {
    Job& job = static_cast<Job&>(*batch_job);
    if (index == 0) metrics_.ObserveStage("queue", start - job.arrival());
    std::vector<Record> records = job.Read(index);
    if (job.method() == Method::kExtractFeatures) {
      job.SetFeatures(index, records);
      continue;
    }
    const std::span<v1::Result* const> started = job.StartResults(index, records, model_.info());
    for (size_t i = 0; i < records.size(); ++i) {
      if (records[i].status.ok()) {
        pending.push_back({&job, std::move(records[i].protein), started[i]});
      } else {
        metrics_.CountProtein(records[i].status);
      }
    }
  }
  metrics_.ObserveStage("parse", absl::Now() - start);

  // One file can hold many batches' worth, and may be abandoned part of the way through.
  for (auto first = pending.begin(), end = first; first != pending.end(); first = end) {
    for (int64_t residues = 0; end != pending.end() && residues <= batching_.batch_residues; ++end)
      residues += end->protein.length();
    Answer({first, end});
  }
}

void Engine::Answer(std::span<Pending> pending) {
  std::vector<Query> queries;
  std::vector<Pending*> wanted;
  for (Pending& one : pending) {
    if (one.job->Abandoned()) {
      one.job->Fail(absl::CancelledError());
      continue;
    }
    queries.push_back({&one.protein, &one.job->options()});
    wanted.push_back(&one);
  }
  if (queries.empty()) return;
  metrics_.ObserveBatch(queries.size());
  absl::StatusOr<std::vector<Prediction>> predictions = model_.Predict(
      queries,
      [&](std::string_view member, absl::Duration took) { metrics_.ObserveStage(member, took); });
  if (!predictions.ok()) {
    log_.Write("batch_failed", {{"message", predictions.status().message()}});
    // A failure that a known-good protein meets too is the device's, and another replica may
    // answer.
    if (const absl::Status device = model_.SelfCheck(); !device.ok()) {
      on_fatal_(device);
      for (Pending* one : wanted)
        one->job->Fail(absl::UnavailableError("the server's device has failed"));
      return;
    }
    // Otherwise it should cost only the protein that causes it.
    if (wanted.size() > 1) {
      for (Pending* one : wanted) Answer({one, 1});
      return;
    }
    predictions = std::vector{Prediction{.status = predictions.status()}};
  }
  for (size_t i = 0; i < wanted.size(); ++i) {
    AddPrediction((*predictions)[i], model_.info(), *wanted[i]->result);
    metrics_.CountPrediction((*predictions)[i]);
  }
}

}  // namespace bilayer
