// Everything behind the gRPC service that calls share: the model, the queue and the workers.

#pragma once

#include <functional>
#include <memory>

#include "server/admission.h"
#include "server/batcher.h"
#include "server/job.h"
#include "server/metrics.h"
#include "server/open_calls.h"
#include "server/options.h"

namespace bilayer {

// Thread-safe. `model` and `log` must outlive it, and it every call.
class Engine {
 public:
  // Blocks until every worker has run the model once. `on_fatal` is called, on a worker, whenever
  // the model turns out to be unable to answer anything.
  Engine(const Model& model, const ServerOptions& options, Log& log,
         std::function<void(const absl::Status&)> on_fatal);

  // Checks the job and finds room for it, or refuses it. Does not block.
  absl::Status Admit(Job& job);
  // Starts a job that was admitted.
  void Submit(Job& job, Batcher::Flow& flow) { batcher_.Submit(job, job.residues(), flow); }
  absl::StatusOr<std::unique_ptr<Admission::Ticket>> AdmitStream();

  const Model& model() const { return model_; }
  const Admission& admission() const { return admission_; }
  Metrics& metrics() { return metrics_; }
  OpenCalls& calls() { return calls_; }

 private:
  // A protein that awaits its prediction.
  struct Pending {
    Job* job;
    Protein protein;
    v1::Result* result;
  };

  void Process(std::span<const BatchItem> batch);
  // One call of the model.
  void Answer(std::span<Pending> pending);

  const Model& model_;
  Log& log_;
  const std::function<void(const absl::Status&)> on_fatal_;
  const BatcherOptions batching_;
  Admission admission_;
  Metrics metrics_;
  OpenCalls calls_;
  Batcher batcher_;
};

}  // namespace bilayer
