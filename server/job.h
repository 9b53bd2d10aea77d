// One request on its way through the server: from its inputs to proteins, and from answers to its
// response.

#pragma once

#include <grpcpp/support/byte_buffer.h>

#include <atomic>
#include <functional>
#include <span>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/synchronization/mutex.h"
#include "absl/time/clock.h"
#include "proto/api.h"
#include "server/batcher.h"
#include "server/metrics.h"
#include "server/wire.h"

namespace bilayer {

// The call that a job belongs to.
struct JobOwner {
  Method method;
  std::function<bool()> abandoned;
  // Called once, on any thread, when the response is complete or has failed. It may delete the job.
  std::function<void(const absl::Status&)> done;
};

// Its items are the request's inputs, and workers may call it for different inputs at once.
class Job final : public BatchJob {
 public:
  // Empties `request`. Check() refuses one that does not parse.
  Job(grpc::ByteBuffer& request, JobOwner owner);

  int64_t request_bytes() const { return request_bytes_; }
  Method method() const { return owner_.method; }
  absl::Time arrival() const { return arrival_; }
  const PredictOptions& options() const { return options_; }
  // Roughly what each input costs. Set by Check().
  std::span<const int64_t> residues() const { return residues_; }

  // Once the job is done: the encoded response, and how many results it has.
  grpc::ByteBuffer& response() { return response_; }
  int results() const { return results_; }

  // Refuses a request that is wrong as a whole, or returns its size. Quick: it parses nothing.
  absl::StatusOr<Load> Check(const Model& model);
  // Keeps the job's place in the queue for as long as it lives.
  void Hold(std::unique_ptr<Admission::Ticket> ticket, Metrics& metrics);

  // Parses an input, once. Empty if the request turns out to hold too many proteins.
  std::vector<Record> Read(int index);
  void SetFeatures(int index, std::span<const Record> records);
  // A result for each record, for the caller to add predictions to.
  std::span<v1::Result* const> StartResults(int index, std::span<const Record> records,
                                            const ModelInfo& info);
  void Fail(const absl::Status& status);

  bool Abandoned() const override;
  void Done() override;

 private:
  template <class Response, class Result>
  void Respond(const std::vector<std::vector<Result*>>& parts);

  const int64_t request_bytes_;
  const JobOwner owner_;
  const absl::Time arrival_ = absl::Now();
  absl::Status decoded_;
  std::vector<RawInput> inputs_;
  std::string model_id_;
  PredictOptions options_;
  std::vector<int64_t> residues_;
  std::unique_ptr<Admission::Ticket> ticket_;
  Metrics* metrics_ = nullptr;

  // A result is dozens of small objects, which an arena makes and frees at little cost.
  google::protobuf::Arena arena_;
  // One of these is used. Each input has its own part, so that workers share nothing.
  std::vector<std::vector<v1::Result*>> prediction_parts_;
  std::vector<std::vector<v1::FeatureResult*>> feature_parts_;
  grpc::ByteBuffer response_;
  int results_ = 0;
  bool with_names_ = false;

  std::atomic<int> proteins_ = 0;
  std::atomic<int> inputs_read_ = 0;
  mutable absl::Mutex mutex_;
  absl::Status failure_ ABSL_GUARDED_BY(mutex_);
};

}  // namespace bilayer
