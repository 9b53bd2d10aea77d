#include "client/connection.h"

#include <grpcpp/grpcpp.h>

#include <algorithm>
#include <cerrno>
#include <fstream>
#include <sstream>

#include "absl/random/random.h"
#include "absl/status/status_macros.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/time/clock.h"

namespace bilayer {
namespace {

absl::StatusOr<std::string> ReadPem(const std::string& path) {
  if (path.empty()) return "";
  std::ifstream file(path);
  if (!file) return absl::ErrnoToStatus(errno, "cannot read " + path);
  std::string text = (std::ostringstream() << file.rdbuf()).str();
  if (absl::StrContains(text, "-----BEGIN ")) return text;
  return absl::InvalidArgumentError(path + " is not a PEM file");
}

absl::StatusOr<std::shared_ptr<grpc::ChannelCredentials>> MakeCredentials(const ClientTls& tls) {
  if (tls.certificate.empty() != tls.key.empty())
    return absl::InvalidArgumentError("a client certificate and its key go together");
  if (!tls.enabled && tls.ca.empty() && tls.key.empty()) return grpc::InsecureChannelCredentials();
  grpc::SslCredentialsOptions files;
  ABSL_ASSIGN_OR_RETURN(files.pem_root_certs, ReadPem(tls.ca));
  ABSL_ASSIGN_OR_RETURN(files.pem_cert_chain, ReadPem(tls.certificate));
  ABSL_ASSIGN_OR_RETURN(files.pem_private_key, ReadPem(tls.key));
  return grpc::SslCredentials(files);
}

std::shared_ptr<v1::Classifier::Stub> Dial(
    const ClientOptions& options, const std::shared_ptr<grpc::ChannelCredentials>& credentials) {
  grpc::ChannelArguments arguments;
  arguments.SetLoadBalancingPolicyName("round_robin");
  arguments.SetMaxReceiveMessageSize(-1);
  // gRPC would otherwise send even loopback calls through http_proxy.
  arguments.SetInt(GRPC_ARG_ENABLE_HTTP_PROXY, 0);
  // So that dialling again makes new connections.
  arguments.SetInt(GRPC_ARG_USE_LOCAL_SUBCHANNEL_POOL, 1);
  arguments.SetInt(GRPC_ARG_INITIAL_RECONNECT_BACKOFF_MS, 100);
  arguments.SetInt(GRPC_ARG_MAX_RECONNECT_BACKOFF_MS, 2000);
  return v1::Classifier::NewStub(
      grpc::CreateCustomChannel(options.address, credentials, arguments));
}

}  // namespace

Connection::Connection(ClientOptions options, std::shared_ptr<grpc::ChannelCredentials> credentials)
    : options_(std::move(options)),
      credentials_(std::move(credentials)),
      stub_(Dial(options_, credentials_)) {}

absl::StatusOr<std::unique_ptr<Connection>> Connection::Open(const ClientOptions& options) {
  ABSL_ASSIGN_OR_RETURN(auto credentials, MakeCredentials(options.tls));
  return std::unique_ptr<Connection>(new Connection(options, std::move(credentials)));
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
    stub_ = Dial(options_, credentials_);
  }
  const absl::Duration wait =
      std::min(absl::Milliseconds(50 << std::min(failures, 10)), absl::Seconds(5));
  absl::SleepFor(wait * absl::Uniform(absl::BitGen(), 0.8, 1.2));
  return absl::OkStatus();
}

}  // namespace bilayer
