// Where the server may listen, and with what credentials.

#pragma once

#include <memory>
#include <string>

#include "absl/status/statusor.h"
#include "proto/tls_files.h"
#include "server/log.h"

namespace grpc {
class ServerCredentials;
}

namespace bilayer {

struct TlsOptions {
  // With an authority, clients must present a certificate that it signed.
  TlsFiles files;
  bool plaintext = false;  // Allows listening beyond loopback with no TLS.
};

// The credentials follow changes to the files, for as long as they live. `log` must outlive them.
// Fails if the files are unusable, or if `address` is beyond loopback and `options` does not say
// how to protect it.
absl::StatusOr<std::shared_ptr<grpc::ServerCredentials>> MakeCredentials(const std::string& address,
                                                                         const TlsOptions& options,
                                                                         Log& log);

absl::Status CannotListen(const std::string& address);

}  // namespace bilayer
