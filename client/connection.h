// The channel to the servers and the policy for trying again. Private to the client library.

#pragma once

#include <grpcpp/security/credentials.h>

#include <memory>

#include "absl/status/statusor.h"
#include "absl/synchronization/mutex.h"
#include "bilayer/v1/bilayer.grpc.pb.h"
#include "client/options.h"

namespace bilayer {

// Thread-safe.
class Connection {
 public:
  // Fails only if the TLS files cannot be read: nothing connects until the first call.
  static absl::StatusOr<std::unique_ptr<Connection>> Open(const ClientOptions& options);

  const ClientOptions& options() const { return options_; }
  std::shared_ptr<grpc::Channel> channel();
  std::shared_ptr<v1::Classifier::Stub> stub();

  // Called after `failures` attempts in a row, the last of which gave `status`. Waits and returns
  // OK if another is due. Otherwise returns the error to report.
  absl::Status BackOff(const absl::Status& status, int failures, int max_attempts);

 private:
  Connection(ClientOptions options, std::shared_ptr<grpc::ChannelCredentials> credentials);

  const ClientOptions options_;
  const std::shared_ptr<grpc::ChannelCredentials> credentials_;
  absl::Mutex mutex_;
  std::shared_ptr<grpc::Channel> channel_ ABSL_GUARDED_BY(mutex_);
  std::shared_ptr<v1::Classifier::Stub> stub_ ABSL_GUARDED_BY(mutex_);
};

}  // namespace bilayer
