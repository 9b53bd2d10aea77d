#include "server/job.h"

#include <algorithm>

#include "absl/status/status_macros.h"
#include "core/io/line_reader.h"
#include "server/messages.h"
#include "server/wire.h"

namespace bilayer {
namespace {

// Returns the response's size in bytes.
template <class Result, class Response>
int64_t Gather(std::vector<std::vector<Result>> parts, Response& response) {
  for (std::vector<Result>& part : parts) {
    for (Result& result : part) *response.add_results() = std::move(result);
  }
  return static_cast<int64_t>(response.ByteSizeLong());
}

}  // namespace

Job::Job(const v1::PredictRequest& request, v1::PredictResponse& response, JobOwner owner)
    : inputs_(request.inputs()),
      request_bytes_(static_cast<int64_t>(request.ByteSizeLong())),
      owner_(std::move(owner)),
      model_id_(request.model_id()),
      options_(FromMessage(request.options())),
      predictions_(&response) {}

Job::Job(const v1::ExtractFeaturesRequest& request, v1::ExtractFeaturesResponse& response,
         JobOwner owner)
    : inputs_(request.inputs()),
      request_bytes_(static_cast<int64_t>(request.ByteSizeLong())),
      owner_(std::move(owner)),
      features_(&response),
      with_names_(request.with_names()) {}

absl::StatusOr<Load> Job::Check(const Model& model) {
  // Even an empty input costs about as much as this many residues.
  constexpr int64_t kLeastResidues = 64;
  if (inputs_.size() > kMaxProteinsPerRequest) return TooManyProteins();
  if (!model_id_.empty() && model_id_ != model.info().id) {
    return absl::FailedPreconditionError(absl::StrCat(
        "this server holds the model ", model.info().id, ", not ", Excerpt(model_id_)));
  }
  ABSL_RETURN_IF_ERROR(model.CheckOptions(options_));
  Load load{.bytes = request_bytes_};
  for (const v1::Input& input : inputs_) {
    if (std::max(input.tag().size(), input.file().name().size()) > kMaxTagBytes) {
      return absl::InvalidArgumentError(
          absl::StrCat("a tag or file name is longer than the limit of ", kMaxTagBytes, " bytes"));
    }
    residues_.push_back(
        std::max({kLeastResidues, RecordReader::EstimateResidues(input.file().content()),
                  std::ssize(input.protein().residues()),
                  std::ssize(input.protein().scores()) / kNumAminoAcids}));
    load.residues += residues_.back();
  }
  if (load.residues <= kMaxResiduesPerRequest) return load;
  return absl::InvalidArgumentError(absl::StrCat("the request holds more than the limit of ",
                                                 kMaxResiduesPerRequest, " residues: split it"));
}

void Job::Hold(std::unique_ptr<Admission::Ticket> ticket, Metrics& metrics) {
  ticket_ = std::move(ticket);
  metrics_ = &metrics;
  predictions_ != nullptr ? prediction_parts_.resize(inputs_.size())
                          : feature_parts_.resize(inputs_.size());
}

std::vector<Record> Job::Read(int index) {
  const v1::Input& input = inputs_[index];
  ++inputs_read_;
  std::vector<Record> records;
  if (input.has_file()) {
    RecordReader reader = RecordReader::FromText(input.file().name(), input.file().content());
    while (std::optional<Record> record = reader.Next()) {
      records.push_back(*std::move(record));
      if (std::ssize(records) > kMaxProteinsPerRequest) break;
    }
  } else {
    records.push_back(FromMessage(input.protein()));
  }
  const int proteins = proteins_ += static_cast<int>(records.size());
  if (proteins <= kMaxProteinsPerRequest) return records;
  Fail(TooManyProteins());
  return {};
}

void Job::SetFeatures(int index, std::span<const Record> records) {
  for (const Record& record : records)
    feature_parts_[index].push_back(ExtractFeatures(inputs_[index].tag(), record));
}

std::span<v1::Result> Job::StartResults(int index, std::span<const Record> records,
                                        const ModelInfo& info) {
  for (const Record& record : records)
    prediction_parts_[index].push_back(StartResult(inputs_[index].tag(), record, info));
  return prediction_parts_[index];
}

void Job::Fail(const absl::Status& status) {
  const absl::MutexLock lock(mutex_);
  failure_.Update(status);
}

bool Job::Abandoned() const {
  const absl::MutexLock lock(mutex_);
  return !failure_.ok() || owner_.abandoned();
}

void Job::Done() {
  if (inputs_read_ < inputs_.size())
    Fail(absl::CancelledError("the call was cancelled or passed its deadline"));
  mutex_.lock();
  const absl::Status status = failure_;
  mutex_.unlock();
  int64_t response_bytes = 0;
  if (status.ok()) {
    if (with_names_) AddFeatureNames(*features_);
    response_bytes = predictions_ != nullptr ? Gather(std::move(prediction_parts_), *predictions_)
                                             : Gather(std::move(feature_parts_), *features_);
    metrics_->ObserveRequest(method(), absl::Now() - arrival_);
  }
  ticket_->Answered(response_bytes);
  // A copy, since calling it may delete this job.
  const auto done = owner_.done;
  done(status);
}

}  // namespace bilayer
