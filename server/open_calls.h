// Keeps track of open calls, to end those whose client has stalled and to drain streams.

#pragma once

#include <grpcpp/server_context.h>

#include <atomic>
#include <string>
#include <thread>
#include <unordered_set>

#include "absl/synchronization/mutex.h"
#include "absl/synchronization/notification.h"
#include "server/log.h"
#include "server/metrics.h"

namespace bilayer {

// What every kind of call has in common.
class Call {
 public:
  // Takes the request's id from the client's x-request-id, or makes one, and sends it back.
  Call(grpc::CallbackServerContext& context, Method method);
  virtual ~Call() = default;

  // Asks the call to take no more requests. Must not block.
  virtual void Drain() {}

 protected:
  // Starts the stall timer again, or stops it while the server is the one being waited for.
  void SetWaitingForClient(bool waiting);
  grpc::CallbackServerContext& context() { return context_; }
  void CountProteins(int proteins) { proteins_ += proteins; }

 private:
  friend class OpenCalls;

  grpc::CallbackServerContext& context_;
  const Method method_;
  const absl::Time start_;
  const std::string id_;
  const std::string peer_;
  std::atomic<int64_t> proteins_ = 0;
  std::atomic<int64_t> waiting_since_ = 0;  // In Unix nanoseconds, or 0.
};

// Thread-safe.
class OpenCalls {
 public:
  OpenCalls(absl::Duration stall, Metrics& metrics, Log& log);
  ~OpenCalls();

  void Add(Call& call);
  // From the call's OnDone(). Counts and logs it.
  void Remove(Call& call, const absl::Status& status);

  bool empty();

  // Drains every call, now and later.
  void Drain();

 private:
  void EndStalledCalls();

  const absl::Duration stall_;
  Metrics& metrics_;
  Log& log_;
  absl::Notification stopping_;

  absl::Mutex mutex_;
  std::unordered_set<Call*> calls_ ABSL_GUARDED_BY(mutex_);
  bool draining_ ABSL_GUARDED_BY(mutex_) = false;

  std::jthread watcher_;
};

}  // namespace bilayer
