#include "server/job.h"

#include <algorithm>

#include "absl/status/status_macros.h"
#include "core/io/line_reader.h"
#include "server/messages.h"

namespace bilayer {

using google::protobuf::Arena;

Job::Job(grpc::ByteBuffer& request, JobOwner owner)
    : request_bytes_(static_cast<int64_t>(request.Length())), owner_(std::move(owner)) {
  v1::PredictRequest predict;
  v1::ExtractFeaturesRequest extract;
  auto inputs =
      method() == Method::kExtractFeatures ? Decode(request, extract) : Decode(request, predict);
  decoded_ = inputs.status();
  if (inputs.ok()) inputs_ = *std::move(inputs);
  model_id_ = predict.model_id();
  options_ = FromMessage(predict.options());
  with_names_ = extract.with_names();
}

absl::StatusOr<Load> Job::Check(const Model& model) {
  // Even an empty input costs about as much as this many residues.
  constexpr int64_t kLeastResidues = 64;
  ABSL_RETURN_IF_ERROR(decoded_);
  if (inputs_.size() > kMaxProteinsPerRequest) return TooManyProteins();
  if (!model_id_.empty() && model_id_ != model.info().id) {
    return absl::FailedPreconditionError(absl::StrCat(
        "this server holds the model ", model.info().id, ", not ", Excerpt(model_id_)));
  }
  ABSL_RETURN_IF_ERROR(model.CheckOptions(options_));
  Load load{.bytes = request_bytes_};
  for (const auto& [tag, file, protein] : inputs_) {
    if (std::max(tag.size(), file ? file->name().size() : 0) > kMaxTagBytes) {
      return absl::InvalidArgumentError(
          absl::StrCat("a tag or file name is longer than the limit of ", kMaxTagBytes, " bytes"));
    }
    residues_.push_back(
        std::max({kLeastResidues, file ? RecordReader::EstimateResidues(file->content()) : 0,
                  std::ssize(protein.residues), std::ssize(protein.scores) / kNumAminoAcids}));
    load.residues += residues_.back();
  }
  if (load.residues <= kMaxResiduesPerRequest) return load;
  return absl::InvalidArgumentError(absl::StrCat("the request holds more than the limit of ",
                                                 kMaxResiduesPerRequest, " residues: split it"));
}

void Job::Hold(std::unique_ptr<Admission::Ticket> ticket, Metrics& metrics) {
  ticket_ = std::move(ticket);
  metrics_ = &metrics;
  method() == Method::kExtractFeatures ? feature_parts_.resize(inputs_.size())
                                       : prediction_parts_.resize(inputs_.size());
}

std::vector<Record> Job::Read(int index) {
  RawInput& input = inputs_[index];
  ++inputs_read_;
  std::vector<Record> records;
  if (input.file) {
    RecordReader reader = RecordReader::FromText(input.file->name(), input.file->content());
    while (std::optional<Record> record = reader.Next()) {
      records.push_back(*std::move(record));
      if (std::ssize(records) > kMaxProteinsPerRequest) break;
    }
  } else {
    records.push_back(ToRecord(std::move(input.protein)));
  }
  const int proteins = proteins_ += static_cast<int>(records.size());
  if (proteins <= kMaxProteinsPerRequest) return records;
  Fail(TooManyProteins());
  return {};
}

void Job::SetFeatures(int index, std::span<const Record> records) {
  for (const Record& record : records) {
    ExtractFeatures(inputs_[index].tag, record,
                    *feature_parts_[index].emplace_back(Arena::Create<v1::FeatureResult>(&arena_)));
  }
}

std::span<v1::Result* const> Job::StartResults(int index, std::span<const Record> records,
                                               const ModelInfo& info) {
  for (const Record& record : records) {
    StartResult(inputs_[index].tag, record, info,
                *prediction_parts_[index].emplace_back(Arena::Create<v1::Result>(&arena_)));
  }
  return prediction_parts_[index];
}

template <class Response, class Result>
void Job::Respond(const std::vector<std::vector<Result*>>& parts) {
  Response& response = *Arena::Create<Response>(&arena_);
  for (const std::vector<Result*>& part : parts) {
    for (Result* result : part) response.mutable_results()->AddAllocated(result);
  }
  if constexpr (std::is_same_v<Result, v1::FeatureResult>) {
    if (with_names_) AddFeatureNames(response);
  }
  results_ = response.results_size();
  response_ = Encode(response);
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
  if (inputs_read_ < std::ssize(inputs_))
    Fail(absl::CancelledError("the call was cancelled or passed its deadline"));
  mutex_.lock();
  const absl::Status status = failure_;
  mutex_.unlock();
  if (status.ok()) {
    method() == Method::kExtractFeatures ? Respond<v1::ExtractFeaturesResponse>(feature_parts_)
                                         : Respond<v1::PredictResponse>(prediction_parts_);
    metrics_->ObserveRequest(method(), absl::Now() - arrival_);
  }
  arena_.Reset();
  ticket_->Answered(static_cast<int64_t>(response_.Length()));
  // A copy, since calling it may delete this job.
  const auto done = owner_.done;
  done(status);
}

}  // namespace bilayer
