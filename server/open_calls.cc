#include "server/open_calls.h"

#include <random>

#include "absl/strings/str_cat.h"
#include "absl/time/clock.h"

namespace bilayer {
namespace {

constexpr const char* kIdHeader = "x-request-id";

std::string RequestId(const grpc::CallbackServerContext& context) {
  constexpr size_t kMostBytes = 64;
  if (const auto given = context.client_metadata().find(kIdHeader);
      given != context.client_metadata().end()) {
    const std::string_view id(given->second.data(), std::min(given->second.size(), kMostBytes));
    if (std::ranges::all_of(id, [](char c) { return c >= ' ' && c <= '~'; }))
      return std::string(id);
  }
  thread_local std::mt19937_64 random{std::random_device()()};
  return absl::StrCat(absl::Hex(random(), absl::kZeroPad16));
}

}  // namespace

Call::Call(grpc::CallbackServerContext& context, Method method)
    : context_(context),
      method_(method),
      start_(absl::Now()),
      id_(RequestId(context)),
      peer_(context.peer()) {
  context.AddInitialMetadata(kIdHeader, id_);
}

void Call::SetWaitingForClient(bool waiting) {
  waiting_since_ = waiting ? absl::GetCurrentTimeNanos() : 0;
}

OpenCalls::OpenCalls(absl::Duration stall, Metrics& metrics, Log& log)
    : stall_(stall), metrics_(metrics), log_(log), watcher_(&OpenCalls::EndStalledCalls, this) {}

OpenCalls::~OpenCalls() { stopping_.Notify(); }

void OpenCalls::Add(Call& call) {
  const absl::MutexLock lock(mutex_);
  calls_.insert(&call);
  if (draining_) call.Drain();
}

void OpenCalls::Remove(Call& call, const absl::Status& status) {
  const absl::Time now = absl::Now();
  absl::StatusCode code = status.code();
  if (call.context_.IsCancelled() && (status.ok() || absl::IsCancelled(status))) {
    // The client's own timer fires a little before the server's.
    const bool late = now + absl::Milliseconds(10) >= absl::FromChrono(call.context_.deadline());
    code = late ? absl::StatusCode::kDeadlineExceeded : absl::StatusCode::kCancelled;
  }
  metrics_.CountCall(call.method_, code);
  log_.Write("call",
             {{"request_id", call.id_},
              {"method", kMethodNames[static_cast<int>(call.method_)]},
              {"code", absl::StatusCodeToString(code)},
              {"proteins", call.proteins_.load()},
              {"seconds", static_cast<double>(absl::ToInt64Microseconds(now - call.start_)) / 1e6},
              {"peer", call.peer_}});
  const absl::MutexLock lock(mutex_);
  calls_.erase(&call);
}

bool OpenCalls::empty() {
  const absl::MutexLock lock(mutex_);
  return calls_.empty();
}

// gRPC never runs a reactor's OnDone() inside these calls, so holding the lock is safe, and it
// keeps each call alive.

void OpenCalls::Drain() {
  const absl::MutexLock lock(mutex_);
  draining_ = true;
  for (Call* call : calls_) call->Drain();
}

void OpenCalls::EndStalledCalls() {
  while (!stopping_.WaitForNotificationWithTimeout(stall_ / 4)) {
    const absl::MutexLock lock(mutex_);
    for (Call* call : calls_) {
      const int64_t since = call->waiting_since_;
      if (since == 0 || absl::Now() - absl::FromUnixNanos(since) < stall_) continue;
      log_.Write("stalled", {{"request_id", call->id_}});
      call->context_.TryCancel();
    }
  }
}

}  // namespace bilayer
