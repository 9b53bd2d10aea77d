#include "server/listening.h"

#include <arpa/inet.h>
#include <grpcpp/security/server_credentials.h>

#include "absl/status/status_macros.h"
#include "absl/strings/str_cat.h"
#include "absl/synchronization/notification.h"

namespace bilayer {
namespace {

bool IsLocal(const std::string& address) {
  const std::string host = address.substr(0, address.rfind(':'));
  in_addr ip{};
  return address.starts_with("unix:") || host == "localhost" || host == "[::1]" ||
         (inet_pton(AF_INET, host.c_str(), &ip) == 1 && ntohl(ip.s_addr) >> 24 == IN_LOOPBACKNET);
}

namespace tls = grpc::experimental;

// Hands gRPC the files whenever they change, unless they are unusable: a bad renewal then leaves
// the last good ones in service.
class Reloader {
 public:
  Reloader(TlsFiles paths, Log& log) : paths_(std::move(paths)), log_(log) {}
  ~Reloader() { stopping_.Notify(); }

  absl::StatusOr<grpc::ServerCredentials*> Start() {
    ABSL_RETURN_IF_ERROR(Load());
    ABSL_ASSIGN_OR_RETURN(auto settings, tls::TlsServerCredentialsOptions::Create(provider_));
    if (!paths_.authority.empty()) {
      settings.set_root_certificate_provider(provider_);
      settings.set_cert_request_type(GRPC_SSL_REQUEST_AND_REQUIRE_CLIENT_CERTIFICATE_AND_VERIFY);
    }
    credentials_ = tls::TlsServerCredentials(settings);
    thread_ = std::jthread([this] {
      for (absl::Status last; !stopping_.WaitForNotificationWithTimeout(absl::Seconds(2));) {
        const absl::Status status = Load();
        if (std::exchange(last, status) != status && !status.ok())
          log_.Write("tls_reload_failed", {{"message", status.message()}});
      }
    });
    return credentials_.get();
  }

 private:
  absl::Status Load() {
    ABSL_ASSIGN_OR_RETURN(const TlsFiles text, ReadTlsFiles(paths_));
    if (text == loaded_) return absl::OkStatus();
    if (!text.authority.empty()) {
      ABSL_RETURN_IF_ERROR(provider_->UpdateRoot(text.authority));
    }
    const std::vector<tls::IdentityKeyOrSignerCertPair> identity = {{text.key, text.certificate}};
    ABSL_RETURN_IF_ERROR(provider_->UpdateIdentityKeyCertPair(identity));
    loaded_ = text;
    log_.Write("tls_loaded");
    return absl::OkStatus();
  }

  const TlsFiles paths_;
  Log& log_;
  TlsFiles loaded_;
  const std::shared_ptr<tls::InMemoryCertificateProvider> provider_ =
      std::make_shared<tls::InMemoryCertificateProvider>();
  std::shared_ptr<grpc::ServerCredentials> credentials_;
  absl::Notification stopping_;
  std::jthread thread_;
};

}  // namespace

absl::StatusOr<std::shared_ptr<grpc::ServerCredentials>> MakeCredentials(const std::string& address,
                                                                         const TlsOptions& options,
                                                                         Log& log) {
  if (options.files == TlsFiles{}) {
    if (options.plaintext || IsLocal(address)) return grpc::InsecureServerCredentials();
    return absl::InvalidArgumentError(absl::StrCat(
        address,
        " is beyond loopback: give --tls-cert and --tls-key, or --plaintext to serve unencrypted"));
  }
  if (options.files.key.empty() || options.plaintext) {
    return absl::InvalidArgumentError(
        "TLS needs both --tls-cert and --tls-key, and no --plaintext");
  }
  const auto reloader = std::make_shared<Reloader>(options.files, log);
  ABSL_ASSIGN_OR_RETURN(grpc::ServerCredentials* const credentials, reloader->Start());
  return std::shared_ptr<grpc::ServerCredentials>(reloader, credentials);
}

absl::Status CannotListen(const std::string& address) {
  return absl::UnavailableError(
      absl::StrCat("cannot listen on ", address,
                   ": the port is in use, or this is not a HOST:PORT of this machine"));
}

}  // namespace bilayer
