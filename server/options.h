// The server's settings. docs/server.md explains each.

#pragma once

#include <cstdint>
#include <string>

#include "server/listening.h"

namespace bilayer {

struct ServerOptions {
  std::string listen = "127.0.0.1:50051";
  std::string metrics_listen;  // Empty for none.
  std::string health_listen;   // Empty for none.
  TlsOptions tls;
  int threads = 1;
  int64_t max_queue_residues = 1'000'000;
  int64_t max_queue_mib = 128;
  int64_t max_streams = 64;
  double stall_seconds = 60;
  double drain_delay_seconds = 0;
  double drain_seconds = 20;
  int max_connection_age_seconds = 300;  // 0 for no limit.
};

}  // namespace bilayer
