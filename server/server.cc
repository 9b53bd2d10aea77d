#include "server/server.h"

#include <grpcpp/ext/proto_server_reflection_plugin.h>
#include <grpcpp/grpcpp.h>

#include "grpc/health/v1/health.pb.h"
#include "proto/api.h"
#include "server/service.h"

namespace bilayer {

Server::Server() = default;

absl::StatusOr<std::unique_ptr<Server>> Server::Start(const Model& model,
                                                      const ServerOptions& options) {
  std::unique_ptr<Server> server(new Server);
  server->service_ =
      std::make_unique<ClassifierService>(model, BatcherOptions{.workers = options.threads});

  google::protobuf::LinkMessageReflection<grpc::health::v1::HealthCheckRequest>();
  grpc::EnableDefaultHealthCheckService(true);
  grpc::reflection::InitProtoReflectionServerBuilderPlugin();
  grpc::ServerBuilder builder;
  builder.AddListeningPort(options.listen, grpc::InsecureServerCredentials(), &server->port_);
  // Or two servers would share a port in silence.
  builder.AddChannelArgument(GRPC_ARG_ALLOW_REUSEPORT, 0);
  builder.SetMaxReceiveMessageSize(kMaxMessageBytes);
  builder.RegisterService(server->service_.get());
  server->server_ = builder.BuildAndStart();
  if (server->server_ == nullptr) {
    return absl::UnavailableError(
        absl::StrCat("cannot listen on ", options.listen,
                     ": the port is in use or the address is not this machine's"));
  }
  server->server_->GetHealthCheckService()->SetServingStatus(v1::Classifier::service_full_name(),
                                                             true);
  return server;
}

Server::~Server() {
  if (server_ != nullptr)
    server_->Shutdown(std::chrono::system_clock::now() + std::chrono::seconds(20));
}

}  // namespace bilayer
