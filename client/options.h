// How a client reaches its servers.

#pragma once

#include <string>

#include "absl/time/time.h"
#include "proto/tls_files.h"

namespace bilayer {

struct ClientOptions {
  // HOST:PORT, or any gRPC target. Calls go round every address that it resolves to.
  std::string address = "127.0.0.1:50051";
  // Naming any file turns TLS on too. With no authority, the system's are trusted.
  bool tls = false;
  TlsFiles tls_files;
  // The longest wait for one call, or for one response on a stream.
  absl::Duration timeout = absl::Minutes(2);
  // How often in a row a call may fail before it is given up. The waits between attempts double
  // from 0.1 s to 5 s, so the default outlasts half a minute with no server.
  int max_attempts = 12;
};

}  // namespace bilayer
