// How a client reaches its servers.

#pragma once

#include <string>

#include "absl/time/time.h"

namespace bilayer {

// PEM files. Naming any of them turns TLS on.
struct ClientTls {
  bool enabled = false;
  std::string ca;  // Empty for the system's authorities.
  std::string certificate;
  std::string key;
};

struct ClientOptions {
  // HOST:PORT, or any gRPC target. Calls go round every address that it resolves to.
  std::string address = "127.0.0.1:50051";
  ClientTls tls;
  // The longest wait for one call, or for one response on a stream.
  absl::Duration timeout = absl::Minutes(2);
  // How often in a row a call may fail before it is given up. The waits between attempts double
  // from 0.1 s to 5 s, so the default outlasts half a minute with no server.
  int max_attempts = 12;
};

}  // namespace bilayer
