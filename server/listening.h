// Where the server may listen, and with what credentials.

#pragma once

#include <memory>
#include <string>

#include "absl/status/statusor.h"

namespace grpc {
class ServerCredentials;
}

namespace bilayer {

struct TlsOptions {
  // PEM files, which are read again every few seconds.
  std::string certificate;
  std::string key;
  std::string client_ca;   // If set, clients must present a certificate that it signed.
  bool plaintext = false;  // Allows listening beyond loopback with no TLS.
};

// Fails if the files are unusable, or if `address` is beyond loopback and `options` does not say
// how to protect it.
absl::StatusOr<std::shared_ptr<grpc::ServerCredentials>> MakeCredentials(const std::string& address,
                                                                         const TlsOptions& options);

absl::Status CannotListen(const std::string& address);

}  // namespace bilayer
