#include "server/stream_call.h"

#include <deque>
#include <memory>
#include <optional>

#include "proto/status.h"

namespace bilayer {
namespace {

// A stream stops reading while it holds this much that it has not yet answered.
constexpr size_t kWindowRequests = 64;
constexpr size_t kWindowBytes = size_t{16} << 20;

class StreamCall final : public ByteStreamReactor, private Call {
 public:
  StreamCall(Engine& engine, grpc::CallbackServerContext& call_context)
      : Call(call_context, Method::kPredictStream), engine_(engine), slot_(engine.AdmitStream()) {
    if (slot_.ok()) {
      call_context.AddInitialMetadata(kModelHeader, engine.model().info().id);
      StartSendInitialMetadata();
    }
    Update([&]() ABSL_NO_THREAD_SAFETY_ANALYSIS {
      if (!slot_.ok()) Abandon(slot_.status());
    });
    engine.calls().Add(*this);
  }

  void OnReadDone(bool ok) override {
    if (!ok) {
      Update([&] { read_ = Read::kEnded; });
      return;
    }
    auto owned = std::make_unique<Exchange>(*this);
    Job& job = owned->job;
    absl::Status status = engine_.Admit(job);
    Update([&] {
      // A read that was already under way can complete after the call has been finished.
      if (abandoned_) status = absl::CancelledError();
      if (!status.ok()) owned->outcome = status;
      bytes_ += job.request_bytes();
      exchanges_.push_back(std::move(owned));
      read_ = status.ok() ? Read::kIdle : Read::kEnded;
    });
    if (status.ok()) engine_.Submit(job, flow_);
  }

  void OnWriteDone(bool ok) override {
    Update([&] {
      writing_ = false;
      if (ok) CountProteins(exchanges_.front()->job.results());
      if (!ok) Abandon(absl::CancelledError());
      PopExchange();
    });
  }

  void OnCancel() override {
    Update([&] { Abandon(absl::CancelledError()); });
  }

  void OnDone() override {
    mutex_.lock();
    const absl::Status status = status_;
    mutex_.unlock();
    engine_.calls().Remove(*this, status);
    delete this;
  }

  void Drain() override {
    Update([&] { draining_ = true; });
  }

 private:
  enum class Read : uint8_t { kIdle, kPending, kEnded };

  struct Exchange {
    explicit Exchange(StreamCall& call)
        : job(call.incoming_, {.method = Method::kPredictStream,
                               .abandoned = [&call] { return call.abandoned_.load(); },
                               .done =
                                   [this, &call](const absl::Status& status) {
                                     call.Update([&] { outcome = status; });
                                   }}) {}

    Job job;
    std::optional<absl::Status> outcome;  // Set once the batcher has let go of the job.
  };

  // Makes a change under the lock, then starts whatever that allows. gRPC is called with no lock
  // held, since it may run the next reaction at once. The call ends only when no other thread is
  // still starting something, and this object may be gone as soon as it has.
  void Update(absl::FunctionRef<void()> change) {
    mutex_.lock();
    change();
    if (std::exchange(steering_, true)) {
      mutex_.unlock();
      return;
    }
    while (const std::function<void()> step = NextStep()) {
      mutex_.unlock();
      step();
      mutex_.lock();
    }
    steering_ = false;
    // A write that is still under way keeps the timer that it started.
    if (!writing_) SetWaitingForClient(exchanges_.empty());
    if (draining_ && exchanges_.empty() && read_ != Read::kEnded)
      Abandon(absl::UnavailableError("the server is shutting down"));
    const bool over = exchanges_.empty() && (read_ == Read::kEnded || abandoned_);
    const bool finish = over && !std::exchange(finished_, true);
    const absl::Status status = status_;
    mutex_.unlock();
    if (!finish) return;
    if (absl::IsUnavailable(status)) context().AddTrailingMetadata(kRefusedTrailer, "1");
    Finish(ToGrpc(status));
  }

  std::function<void()> NextStep() ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_) {
    while (!writing_ && !exchanges_.empty()) {
      Exchange& first = *exchanges_.front();
      if (!first.outcome) break;
      if (!first.outcome->ok()) Abandon(*first.outcome);
      if (!abandoned_) {
        writing_ = true;
        SetWaitingForClient(true);
        return [this, &first] { StartWrite(&first.job.response()); };
      }
      PopExchange();
    }
    if (read_ != Read::kIdle || abandoned_ || draining_) return nullptr;
    // A stream with nothing in hand may always read, so that every stream makes progress.
    const bool room = exchanges_.size() < kWindowRequests && bytes_ < kWindowBytes &&
                      engine_.admission().MayReadAhead();
    if (!room && !exchanges_.empty()) return nullptr;
    read_ = Read::kPending;
    return [this] { StartRead(&incoming_); };
  }

  void Abandon(const absl::Status& cause) ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_) {
    if (!finished_) status_.Update(cause);
    abandoned_ = true;
  }

  void PopExchange() ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_) {
    bytes_ -= exchanges_.front()->job.request_bytes();
    exchanges_.pop_front();
  }

  Engine& engine_;
  const absl::StatusOr<std::unique_ptr<Admission::Ticket>> slot_;
  Batcher::Flow flow_;
  grpc::ByteBuffer incoming_;
  std::atomic<bool> abandoned_ = false;

  absl::Mutex mutex_;
  std::deque<std::unique_ptr<Exchange>> exchanges_ ABSL_GUARDED_BY(mutex_);
  size_t bytes_ ABSL_GUARDED_BY(mutex_) = 0;
  Read read_ ABSL_GUARDED_BY(mutex_) = Read::kIdle;
  bool writing_ ABSL_GUARDED_BY(mutex_) = false;
  bool steering_ ABSL_GUARDED_BY(mutex_) = false;
  bool draining_ ABSL_GUARDED_BY(mutex_) = false;
  bool finished_ ABSL_GUARDED_BY(mutex_) = false;
  absl::Status status_ ABSL_GUARDED_BY(mutex_);
};

}  // namespace

ByteStreamReactor* StartStreamCall(Engine& engine, grpc::CallbackServerContext& context) {
  return new StreamCall(engine, context);
}

}  // namespace bilayer
