#include "server/listening.h"

#include <arpa/inet.h>
#include <grpcpp/security/server_credentials.h>
#include <unistd.h>

#include <cerrno>

#include "absl/status/status_macros.h"
#include "absl/strings/str_cat.h"

namespace bilayer {
namespace {

bool IsLocal(const std::string& address) {
  const std::string host = address.substr(0, address.rfind(':'));
  in_addr ip{};
  return address.starts_with("unix:") || host == "localhost" || host == "[::1]" ||
         (inet_pton(AF_INET, host.c_str(), &ip) == 1 && ntohl(ip.s_addr) >> 24 == IN_LOOPBACKNET);
}

}  // namespace

absl::StatusOr<std::shared_ptr<grpc::ServerCredentials>> MakeCredentials(
    const std::string& address, const TlsOptions& options) {
  namespace tls = grpc::experimental;
  constexpr int kReloadSeconds = 2;
  if (options.certificate.empty() && options.key.empty() && options.client_ca.empty()) {
    if (options.plaintext || IsLocal(address)) return grpc::InsecureServerCredentials();
    return absl::InvalidArgumentError(absl::StrCat(
        address,
        " is beyond loopback: give --tls-cert and --tls-key, or --plaintext to serve unencrypted"));
  }
  if (options.certificate.empty() || options.key.empty() || options.plaintext) {
    return absl::InvalidArgumentError(
        "TLS needs both --tls-cert and --tls-key, and no --plaintext");
  }
  for (const std::string& file : {options.certificate, options.key, options.client_ca}) {
    if (!file.empty() && access(file.c_str(), R_OK) != 0)
      return absl::ErrnoToStatus(errno, "cannot read " + file);
  }
  const auto files = std::make_shared<tls::FileWatcherCertificateProvider>(
      options.key, options.certificate, options.client_ca, kReloadSeconds);
  if (const absl::Status status = files->ValidateCredentials(); !status.ok()) {
    return absl::InvalidArgumentError(
        absl::StrCat("the TLS files are unusable: ", status.message()));
  }
  ABSL_ASSIGN_OR_RETURN(auto settings, tls::TlsServerCredentialsOptions::Create(files));
  if (!options.client_ca.empty()) {
    settings.set_root_certificate_provider(files);
    settings.set_cert_request_type(GRPC_SSL_REQUEST_AND_REQUIRE_CLIENT_CERTIFICATE_AND_VERIFY);
  }
  return tls::TlsServerCredentials(settings);
}

absl::Status CannotListen(const std::string& address) {
  return absl::UnavailableError(
      absl::StrCat("cannot listen on ", address,
                   ": the port is in use, or this is not a HOST:PORT of this machine"));
}

}  // namespace bilayer
