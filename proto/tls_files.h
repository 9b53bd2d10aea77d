// Reads the PEM files of either end of a TLS connection. gRPC takes a key that does not match its
// certificate without complaint, and then fails every handshake, so they are checked here.

#pragma once

#include <string>

#include "absl/status/statusor.h"

namespace bilayer {

// Paths, or the PEM text found at them. Any may be empty, but a certificate and its key go
// together.
struct TlsFiles {
  std::string certificate;
  std::string key;
  std::string authority;

  bool operator==(const TlsFiles&) const = default;
};

absl::StatusOr<TlsFiles> ReadTlsFiles(const TlsFiles& paths);

}  // namespace bilayer
