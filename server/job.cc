#include "server/job.h"

#include <algorithm>
#include <deque>

#include "core/io/line_reader.h"
#include "server/messages.h"

namespace bilayer {
namespace {

absl::Status TooManyProteins() {
  return absl::InvalidArgumentError(absl::StrCat("the request holds more than the limit of ",
                                                 kMaxProteinsPerRequest, " proteins: split it"));
}

template <class Result, class Response>
void Gather(std::vector<std::vector<Result>>& parts, Response& response) {
  for (std::vector<Result>& part : parts) {
    for (Result& result : part) *response.add_results() = std::move(result);
  }
}

}  // namespace

Job::Job(const v1::PredictRequest& request, v1::PredictResponse& response, JobOwner owner)
    : inputs_(request.inputs()),
      owner_(std::move(owner)),
      model_id_(request.model_id()),
      options_(FromMessage(request.options())),
      predictions_(&response),
      prediction_parts_(std::min(inputs_.size(), kMaxProteinsPerRequest)) {}

Job::Job(const v1::ExtractFeaturesRequest& request, v1::ExtractFeaturesResponse& response,
         JobOwner owner)
    : inputs_(request.inputs()),
      owner_(std::move(owner)),
      features_(&response),
      feature_parts_(std::min(inputs_.size(), kMaxProteinsPerRequest)) {
  if (request.with_names()) AddFeatureNames(response);
}

absl::Status Job::Check(const Model& model) const {
  if (inputs_.size() > kMaxProteinsPerRequest) return TooManyProteins();
  for (const v1::Input& input : inputs_) {
    if (std::max(input.tag().size(), input.file().name().size()) > kMaxTagBytes) {
      return absl::InvalidArgumentError(
          absl::StrCat("a tag or file name is longer than the limit of ", kMaxTagBytes, " bytes"));
    }
  }
  if (!model_id_.empty() && model_id_ != model.info().id) {
    return absl::FailedPreconditionError(absl::StrCat(
        "this server holds the model ", model.info().id, ", not ", Excerpt(model_id_)));
  }
  return model.CheckOptions(options_);
}

std::vector<int64_t> Job::Residues() const {
  // Even an empty input costs about as much as this many residues.
  constexpr int64_t kLeast = 64;
  std::vector<int64_t> residues;
  residues.reserve(inputs_.size());
  for (const v1::Input& input : inputs_) {
    residues.push_back(std::max({kLeast, RecordReader::EstimateResidues(input.file().content()),
                                 std::ssize(input.protein().residues()),
                                 std::ssize(input.protein().scores()) / kNumAminoAcids}));
  }
  return residues;
}

std::vector<Record> Job::Read(int index) {
  const v1::Input& input = inputs_[index];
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
  if ((proteins_ += static_cast<int>(records.size())) <= kMaxProteinsPerRequest) return records;
  Fail(TooManyProteins());
  return {};
}

void Job::Process(const Model& model, std::span<const BatchItem> batch) {
  std::deque<Protein> proteins;
  std::vector<Query> queries;
  std::vector<v1::Result*> results;
  for (const auto& [batch_job, index] : batch) {
    Job& job = static_cast<Job&>(*batch_job);
    std::vector<Record> records = job.Read(index);
    const std::string& tag = job.inputs_[index].tag();
    ++job.answered_inputs_;
    if (job.features_ != nullptr) {
      for (const Record& record : records)
        job.feature_parts_[index].push_back(ExtractFeatures(tag, record));
      continue;
    }
    job.prediction_parts_[index].reserve(records.size());
    for (Record& record : records) {
      v1::Result& result =
          job.prediction_parts_[index].emplace_back(StartResult(tag, record, model.info()));
      if (!record.status.ok()) continue;
      queries.push_back({&proteins.emplace_back(std::move(record.protein)), &job.options_});
      results.push_back(&result);
    }
  }

  const absl::StatusOr<std::vector<Prediction>> predictions = model.Predict(queries);
  if (!predictions.ok()) {
    for (const BatchItem& item : batch) static_cast<Job*>(item.job)->Fail(predictions.status());
    return;
  }
  for (size_t i = 0; i < results.size(); ++i)
    AddPrediction((*predictions)[i], model.info(), *results[i]);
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
  absl::Status status;
  {
    const absl::MutexLock lock(mutex_);
    status = failure_;
  }
  if (std::cmp_less(answered_inputs_.load(), inputs_.size())) {
    status.Update(absl::CancelledError("the call was cancelled or passed its deadline"));
  }
  if (status.ok() && predictions_ != nullptr) Gather(prediction_parts_, *predictions_);
  if (status.ok() && features_ != nullptr) Gather(feature_parts_, *features_);
  // A copy, since calling it may delete this job.
  const auto done = owner_.done;
  done(status);
}

}  // namespace bilayer
