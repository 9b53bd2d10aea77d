// A running server: the classifier, standard health checks, reflection and metrics.

#pragma once

#include <memory>

#include "absl/status/statusor.h"
#include "core/models/model.h"
#include "server/log.h"
#include "server/options.h"

namespace bilayer {

// The ports that were bound, which matter when port 0 was asked for. 0 where nothing listens.
struct Ports {
  int grpc = 0;
  int metrics = 0;
  int health = 0;
};

class Server {
 public:
  // Warms up, then listens. `model` and `log` must outlive the server.
  static absl::StatusOr<std::unique_ptr<Server>> Start(const Model& model,
                                                       const ServerOptions& options, Log& log);
  // Turns unready, goes on serving for the drain delay, then stops listening and finishes the work
  // that it has accepted. What is left after the drain time is cancelled.
  ~Server();

  const Ports& ports() const { return ports_; }

 private:
  struct Parts;
  Server(const Model& model, const ServerOptions& options, Log& log);

  std::unique_ptr<Parts> parts_;
  Ports ports_;
};

}  // namespace bilayer
