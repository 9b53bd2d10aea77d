// The gRPC service. Its callbacks only check and queue work; the engine's threads do the rest.

#pragma once

#include <memory>

#include "server/engine.h"

namespace grpc {
class Service;
}

namespace bilayer {

// `engine` must outlive the service, and the service its gRPC server.
std::unique_ptr<grpc::Service> MakeClassifierService(Engine& engine);

}  // namespace bilayer
