// The channel to the servers and the policy for trying again. Private to the client library.

#pragma once

#include <memory>

#include "absl/status/status.h"
#include "absl/synchronization/mutex.h"
#include "bilayer/v1/bilayer.grpc.pb.h"
#include "client/options.h"

namespace bilayer {

// Thread-safe.
class Connection {
 public:
  explicit Connection(const ClientOptions& options);

  const ClientOptions& options() const { return options_; }
  std::shared_ptr<v1::Classifier::Stub> stub();

  // Called after `failures` attempts in a row, the last of which gave `status`. Waits and returns
  // OK if another is due. Otherwise returns the error to report.
  absl::Status BackOff(const absl::Status& status, int failures, int max_attempts);

 private:
  const ClientOptions options_;
  absl::Mutex mutex_;
  std::shared_ptr<v1::Classifier::Stub> stub_ ABSL_GUARDED_BY(mutex_);
};

}  // namespace bilayer
