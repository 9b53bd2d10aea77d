// One request on its way through the server: from its inputs to proteins, and from answers to its
// response.

#pragma once

#include <atomic>
#include <functional>
#include <span>
#include <vector>

#include "absl/status/status.h"
#include "absl/synchronization/mutex.h"
#include "core/models/model.h"
#include "proto/api.h"
#include "server/batcher.h"

namespace bilayer {

// The call that a job belongs to.
struct JobOwner {
  std::function<bool()> abandoned;
  // Called once, on any thread, when the response is complete or has failed. It may delete the job.
  std::function<void(const absl::Status&)> done;
};

// The request and response must outlive the job. Its items are the request's inputs.
class Job final : public BatchJob {
 public:
  Job(const v1::PredictRequest& request, v1::PredictResponse& response, JobOwner owner);
  Job(const v1::ExtractFeaturesRequest& request, v1::ExtractFeaturesResponse& response,
      JobOwner owner);

  // Refuses a request that is wrong as a whole. Quick: it parses nothing.
  absl::Status Check(const Model& model) const;
  // What each input will cost, at most.
  std::vector<int64_t> Residues() const;

  // Answers a batch, whose items all belong to Jobs, with one call of the model.
  static void Process(const Model& model, std::span<const BatchItem> batch);

  bool Abandoned() const override;
  void Done() override;

 private:
  // Parses an input. Empty if the request turns out to hold too many proteins.
  std::vector<Record> Read(int index);
  void Fail(const absl::Status& status);

  const google::protobuf::RepeatedPtrField<v1::Input>& inputs_;
  const JobOwner owner_;
  const std::string_view model_id_;
  const PredictOptions options_;

  // One of each pair is used. Each input has its own part, so that workers share nothing.
  v1::PredictResponse* const predictions_ = nullptr;
  v1::ExtractFeaturesResponse* const features_ = nullptr;
  std::vector<std::vector<v1::Result>> prediction_parts_;
  std::vector<std::vector<v1::FeatureResult>> feature_parts_;

  std::atomic<int> proteins_ = 0;
  std::atomic<size_t> answered_inputs_ = 0;
  mutable absl::Mutex mutex_;
  absl::Status failure_ ABSL_GUARDED_BY(mutex_);
};

}  // namespace bilayer
