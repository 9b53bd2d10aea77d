// A running gRPC server: the classifier, standard health checks and reflection.

#pragma once

#include <memory>
#include <string>

#include "absl/status/statusor.h"
#include "core/models/model.h"

namespace grpc {
class Server;
}

namespace bilayer {

class ClassifierService;

struct ServerOptions {
  std::string listen = "127.0.0.1:50051";
  int threads = 1;
};

class Server {
 public:
  // `model` must outlive the server.
  static absl::StatusOr<std::unique_ptr<Server>> Start(const Model& model,
                                                       const ServerOptions& options);
  // Stops listening and finishes the calls under way.
  ~Server();

  // The port that was bound, which matters when port 0 was asked for.
  int port() const { return port_; }

 private:
  Server();

  std::unique_ptr<ClassifierService> service_;
  std::unique_ptr<grpc::Server> server_;
  int port_ = 0;
};

}  // namespace bilayer
