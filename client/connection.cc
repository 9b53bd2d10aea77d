#include "client/connection.h"

#include <grpcpp/grpcpp.h>

#include <algorithm>

#include "absl/random/random.h"
#include "absl/status/status_macros.h"
#include "absl/strings/str_cat.h"
#include "absl/time/clock.h"

namespace bilayer {
namespace {

absl::StatusOr<std::shared_ptr<grpc::ChannelCredentials>> MakeCredentials(
    const ClientOptions& options) {
  if (!options.tls && options.tls_files == TlsFiles{}) return grpc::InsecureChannelCredentials();
  ABSL_ASSIGN_OR_RETURN(const TlsFiles text, ReadTlsFiles(options.tls_files));
  return grpc::SslCredentials({text.authority, text.key, text.certificate});
}

std::shared_ptr<grpc::Channel> Dial(const ClientOptions& options,
                                    const std::shared_ptr<grpc::ChannelCredentials>& credentials) {
  grpc::ChannelArguments arguments;
  arguments.SetLoadBalancingPolicyName("round_robin");
  arguments.SetMaxReceiveMessageSize(-1);
  // gRPC would otherwise send even loopback calls through http_proxy.
  arguments.SetInt(GRPC_ARG_ENABLE_HTTP_PROXY, 0);
  // So that dialling again makes new connections.
  arguments.SetInt(GRPC_ARG_USE_LOCAL_SUBCHANNEL_POOL, 1);
  arguments.SetInt(GRPC_ARG_INITIAL_RECONNECT_BACKOFF_MS, 100);
  arguments.SetInt(GRPC_ARG_MAX_RECONNECT_BACKOFF_MS, 2000);
  return grpc::CreateCustomChannel(options.address, credentials, arguments);
}

}  // namespace

Connection::Connection(ClientOptions options, std::shared_ptr<grpc::ChannelCredentials> credentials)
    : options_(std::move(options)),
      credentials_(std::move(credentials)),
      channel_(Dial(options_, credentials_)),
      stub_(v1::Classifier::NewStub(channel_)) {}

absl::StatusOr<std::unique_ptr<Connection>> Connection::Open(const ClientOptions& options) {
  ABSL_ASSIGN_OR_RETURN(auto credentials, MakeCredentials(options));
  return std::unique_ptr<Connection>(new Connection(options, std::move(credentials)));
}

std::shared_ptr<grpc::Channel> Connection::channel() {
  const absl::MutexLock lock(mutex_);
  return channel_;
}

std::shared_ptr<v1::Classifier::Stub> Connection::stub() {
  const absl::MutexLock lock(mutex_);
  return stub_;
}

absl::Status Connection::BackOff(const absl::Status& status, int failures, int max_attempts) {
  const bool other_model = absl::IsFailedPrecondition(status);
  if (!other_model && !absl::IsUnavailable(status)) return status;
  if (failures >= max_attempts) {
    return {status.code(),
            absl::StrCat(other_model ? "the model changed during the run at " : "no answer from ",
                         options_.address, ": ", status.message())};
  }
  // The next call goes to the next address. Where one address hides several replicas, only a new
  // connection can reach another, and it also looks the name up again.
  if (failures % 3 == 0) {
    const absl::MutexLock lock(mutex_);
    channel_ = Dial(options_, credentials_);
    stub_ = v1::Classifier::NewStub(channel_);
  }
  const absl::Duration wait =
      std::min(absl::Milliseconds(50 << std::min(failures, 10)), absl::Seconds(5));
  absl::SleepFor(wait * absl::Uniform(absl::BitGen(), 0.8, 1.2));
  return absl::OkStatus();
}

}  // namespace bilayer
