#include "client/predict_run.h"

#include <deque>
#include <vector>

#include "absl/status/status_macros.h"
#include "client/stream.h"

namespace bilayer {
namespace {

constexpr size_t kWindow = 20;  // Batches in flight. An idle server reads ahead this many.
// Larger ones cost less, but a server must have room for one from each of its streams.
constexpr int kBatchResidues = 22'000;
constexpr size_t kBatchRecords = 128;
// A batch that is in flight when a server fails gets a strike, and from then on travels alone.
constexpr int kStrikesToSplit = 2;
constexpr int kStrikesToGiveUp = 3;
// When this many proteins in a row are given up, the fault is the server's.
constexpr int kMostGivenUpInARow = 3;

struct Batch {
  int inputs() const { return static_cast<int>(pieces.size()) - 1; }

  std::vector<v1::Result> rows;     // One for each record. Those that are OK await an answer.
  std::vector<grpc::Slice> pieces;  // The empty request, then an input for each of those.
  int strikes = 0;
};

class Run {
 public:
  Run(Connection& connection, const v1::PredictRequest& empty_request, RecordSource next,
      ResultSink emit, Pause pause)
      : connection_(connection),
        model_id_(empty_request.model_id()),
        empty_request_(EncodePiece(empty_request)),
        next_(next),
        emit_(emit),
        pause_(pause) {
    one_input_.add_inputs();
  }

  absl::Status Finish() {
    while (true) {
      Stream stream(connection_);
      ABSL_ASSIGN_OR_RETURN(const bool finished, Pump(stream));
      absl::Status status = stream.Close();
      if (finished) return absl::OkStatus();
      if (status.ok()) status = absl::UnavailableError("the server ended the stream");
      ABSL_RETURN_IF_ERROR(Recover(status, stream.accepted()));
    }
  }

 private:
  // Adds a batch to `unanswered_`. False at the end of the input.
  bool ReadBatch() {
    Batch batch{.pieces = {empty_request_}};
    batch.rows.reserve(kBatchRecords);
    for (int residues = 0;
         !input_ended_ && residues < kBatchResidues && batch.rows.size() < kBatchRecords;) {
      std::optional<Record> record = next_();
      input_ended_ = !record;
      if (!record) break;
      v1::Result& row = batch.rows.emplace_back();
      DescribeRecord(*record, row);
      row.set_id(std::move(record->id));
      row.set_tag(std::move(record->source));
      if (!record->status.ok()) continue;
      residues += record->protein.length();
      SetProtein(record->protein, *one_input_.mutable_inputs(0));
      batch.pieces.push_back(EncodePiece(one_input_));
    }
    if (batch.rows.empty()) return false;
    unanswered_.push_back(std::move(batch));
    return true;
  }

  // True once everything is answered, and false if the stream broke first.
  absl::StatusOr<bool> Pump(Stream& stream) {
    in_flight_ = 0;
    v1::PredictResponse response;  // Each reuses the memory of the last.
    for (bool writable = stream.accepted();;) {
      const size_t window = !unanswered_.empty() && unanswered_.front().strikes > 0 ? 1 : kWindow;
      while (writable && in_flight_ < window && (in_flight_ < unanswered_.size() || ReadBatch())) {
        writable = stream.Write(unanswered_[in_flight_++].pieces);
      }
      if (unanswered_.empty() && input_ended_) return true;
      if (in_flight_ == 0 || !stream.Read(response)) return false;
      --in_flight_;
      failures_ = given_up_ = 0;
      ABSL_RETURN_IF_ERROR(EmitFirst(response));
    }
  }

  absl::Status EmitFirst(v1::PredictResponse& response) {
    Batch batch = std::move(unanswered_.front());
    unanswered_.pop_front();
    if (response.results_size() != batch.inputs()) {
      return absl::InternalError("the server sent the wrong number of results");
    }
    auto answer = response.mutable_results()->begin();
    for (v1::Result& row : batch.rows) {
      if (row.status() != v1::STATUS_OK) {
        row.set_model_id(model_id_);
        ABSL_RETURN_IF_ERROR(emit_(row));
        continue;
      }
      // The row has what only the parser knew, and the answer all the rest.
      row.clear_status();
      row.mutable_flags()->MergeFrom(answer->flags());
      AddMessage(answer->message(), row);
      answer->clear_flags();
      answer->clear_last_record();
      answer->MergeFrom(row);
      ABSL_RETURN_IF_ERROR(emit_(*answer++));
    }
    return pause_();
  }

  // Decides what a broken stream means. OK if the run goes on.
  absl::Status Recover(const absl::Status& status, bool accepted) {
    const bool lost = absl::IsUnavailable(status) || absl::IsDeadlineExceeded(status) ||
                      absl::IsInternal(status) || absl::IsUnknown(status) ||
                      absl::IsCancelled(status);
    // No batch is too large, so this is gRPC dropping calls while its buffers are full.
    const bool crowded = absl::IsResourceExhausted(status);
    ABSL_RETURN_IF_ERROR(
        connection_.BackOff(lost || crowded ? absl::UnavailableError(status.message()) : status,
                            ++failures_, connection_.options().max_attempts));
    if (!lost || !accepted || in_flight_ == 0) return absl::OkStatus();
    for (size_t i = 0; i < in_flight_; ++i) ++unanswered_[i].strikes;
    const Batch& first = unanswered_.front();
    if (first.inputs() > 1 && first.strikes >= kStrikesToSplit) SplitFirst();
    if (unanswered_.front().strikes < kStrikesToGiveUp) return absl::OkStatus();

    if (++given_up_ > kMostGivenUpInARow) {
      return absl::UnavailableError(
          absl::StrCat("the server fails on every protein: ", status.message()));
    }
    failures_ = 0;
    v1::PredictResponse response;
    for (int i = 0; i < unanswered_.front().inputs(); ++i) {
      v1::Result& result = *response.add_results();
      result.set_model_id(model_id_);
      SetStatus(absl::InternalError(absl::StrCat("the server failed on this protein ",
                                                 kStrikesToGiveUp, " times: ", status.message())),
                result);
    }
    return EmitFirst(response);
  }

  // Replaces the first batch with one for each of its records.
  void SplitFirst() {
    Batch whole = std::move(unanswered_.front());
    unanswered_.pop_front();
    auto input = whole.pieces.rbegin();
    for (auto row = whole.rows.rbegin(); row != whole.rows.rend(); ++row) {
      unanswered_.push_front({.rows = {*row}, .pieces = {empty_request_}, .strikes = 1});
      if (row->status() == v1::STATUS_OK) unanswered_.front().pieces.push_back(*input++);
    }
  }

  Connection& connection_;
  const std::string model_id_;
  const grpc::Slice empty_request_;
  const RecordSource next_;
  const ResultSink emit_;
  const Pause pause_;

  v1::PredictRequest one_input_;  // Each protein reuses the memory of the last.
  std::deque<Batch> unanswered_;
  size_t in_flight_ = 0;  // How many of those the current stream has been given.
  bool input_ended_ = false;
  int failures_ = 0;  // Streams broken since the last answer.
  int given_up_ = 0;  // Proteins given up since the last answer.
};

}  // namespace

absl::Status RunPredictions(Connection& connection, const v1::PredictRequest& empty_request,
                            RecordSource next, ResultSink emit, Pause pause) {
  return Run(connection, empty_request, next, emit, pause).Finish();
}

}  // namespace bilayer
