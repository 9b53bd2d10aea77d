#include "server/server.h"

#include <grpcpp/ext/proto_server_reflection_plugin.h>
#include <grpcpp/grpcpp.h>
#include <grpcpp/impl/service_type.h>

#include "absl/status/status_macros.h"
#include "grpc/health/v1/health.pb.h"
#include "server/service.h"

namespace bilayer {
namespace {

// With no `service`, the listener answers only health checks and reflection.
absl::StatusOr<std::unique_ptr<grpc::Server>> Listen(
    const std::string& address, const std::shared_ptr<grpc::ServerCredentials>& credentials,
    grpc::Service* service, const ServerOptions& options, int& port) {
  constexpr int kCallsPerConnection = 1024;
  constexpr int kReflectionThreads = 8;
  constexpr int kMostProbeBytes = 4096;
  google::protobuf::LinkMessageReflection<grpc::health::v1::HealthCheckRequest>();
  grpc::EnableDefaultHealthCheckService(true);
  grpc::reflection::InitProtoReflectionServerBuilderPlugin();
  grpc::ServerBuilder builder;
  // gRPC is content to bind one of a name's addresses, which would hide a port in use.
  const std::string_view name = "localhost:";
  builder.AddListeningPort(
      address.starts_with(name) ? "127.0.0.1:" + address.substr(name.size()) : address, credentials,
      &port);
  // Or two servers would share a port in silence.
  builder.AddChannelArgument(GRPC_ARG_ALLOW_REUSEPORT, 0);
  builder.AddChannelArgument(GRPC_ARG_MAX_CONCURRENT_STREAMS, kCallsPerConnection);
  // Clients then look the name up again now and then, and find new replicas.
  if (options.max_connection_age_seconds > 0) {
    builder.AddChannelArgument(GRPC_ARG_MAX_CONNECTION_AGE_MS,
                               options.max_connection_age_seconds * 1000);
  }
  builder.SetMaxReceiveMessageSize(service != nullptr ? kMaxMessageBytes : kMostProbeBytes);
  // A compressed message's size says nothing of the memory that it needs.
  for (const auto algorithm : {GRPC_COMPRESS_DEFLATE, GRPC_COMPRESS_GZIP})
    builder.SetCompressionAlgorithmSupportStatus(algorithm, false);
  // Bounds what gRPC itself buffers before a request reaches the queue.
  builder.SetResourceQuota(
      grpc::ResourceQuota()
          .SetMaxThreads(kReflectionThreads)
          .Resize((options.max_queue_mib << 20) + size_t{8} * kMaxMessageBytes));
  if (service != nullptr) builder.RegisterService(service);
  std::unique_ptr<grpc::Server> server = builder.BuildAndStart();
  if (server == nullptr) return CannotListen(address);
  return server;
}

}  // namespace

struct Server::Parts {
  Parts(const Model& model, ServerOptions server_options, Log& server_log)
      : options(std::move(server_options)),
        log(server_log),
        engine(model, options, log, [this](const absl::Status& cause) { Break(cause); }),
        service(MakeClassifierService(engine)) {}

  // Publishes the state below after `change` to it.
  void Update(absl::FunctionRef<void()> change) {
    const absl::MutexLock lock(mutex);
    change();
    const bool ready = started && !draining && !broken;
    engine.metrics().SetReady(ready);
    for (const auto& listener : listeners) {
      grpc::HealthCheckServiceInterface& health = *listener->GetHealthCheckService();
      health.SetServingStatus("liveness", !broken);
      for (const char* name : {"", "readiness", "bilayer.v1.Classifier"})
        health.SetServingStatus(name, ready);
    }
  }

  void Break(const absl::Status& cause) {
    Update([&] {
      if (!std::exchange(broken, true)) log.Write("device_failed", {{"message", cause.message()}});
    });
  }

  const ServerOptions options;
  Log& log;

  absl::Mutex mutex;
  bool started = false;
  bool draining = false;
  bool broken = false;

  std::shared_ptr<grpc::ServerCredentials> credentials;
  Engine engine;
  const std::unique_ptr<grpc::Service> service;
  std::vector<std::unique_ptr<grpc::Server>> listeners;  // The classifier's comes first.
};

Server::Server(const Model& model, const ServerOptions& options, Log& log)
    : parts_(std::make_unique<Parts>(model, options, log)) {}

absl::StatusOr<std::unique_ptr<Server>> Server::Start(const Model& model,
                                                      const ServerOptions& options, Log& log) {
  ABSL_ASSIGN_OR_RETURN(const auto credentials, MakeCredentials(options.listen, options.tls, log));
  std::unique_ptr<Server> server(new Server(model, options, log));
  Parts& parts = *server->parts_;
  parts.credentials = credentials;
  Ports& ports = server->ports_;
  if (!options.metrics_listen.empty()) {
    ABSL_ASSIGN_OR_RETURN(ports.metrics, parts.engine.metrics().Listen(options.metrics_listen));
  }
  ABSL_ASSIGN_OR_RETURN(
      auto listener, Listen(options.listen, credentials, parts.service.get(), options, ports.grpc));
  parts.Update([&] { parts.listeners.push_back(std::move(listener)); });
  if (!options.health_listen.empty()) {
    ABSL_ASSIGN_OR_RETURN(listener, Listen(options.health_listen, grpc::InsecureServerCredentials(),
                                           nullptr, options, ports.health));
    parts.Update([&] { parts.listeners.push_back(std::move(listener)); });
  }
  parts.Update([&] { parts.started = true; });
  log.Write("ready", {{"version", kVersion},
                      {"model", model.info().id},
                      {"device", model.info().device},
                      {"threads", int64_t{options.threads}},
                      {"port", int64_t{ports.grpc}},
                      {"metrics_port", int64_t{ports.metrics}},
                      {"health_port", int64_t{ports.health}}});
  return server;
}

Server::~Server() {
  Parts& parts = *parts_;
  parts.Update([&] { parts.draining = true; });
  if (parts.started) {
    parts.log.Write("draining");
    absl::SleepFor(absl::Seconds(parts.options.drain_delay_seconds));
  }
  parts.engine.calls().Drain();
  // A health watch never ends, so once Bilayer's own calls have, the rest are cancelled.
  absl::Notification stopped;
  const std::jthread end_watches([&] {
    for (int idle = 0; !parts.listeners.empty() &&
                       !stopped.WaitForNotificationWithTimeout(absl::Milliseconds(100));) {
      idle = parts.engine.calls().empty() ? idle + 1 : 0;
      if (idle == 10) grpc_server_cancel_all_calls(parts.listeners[0]->c_server());
    }
  });
  absl::Time deadline = absl::Now() + absl::Seconds(parts.options.drain_seconds);
  for (const auto& listener : parts.listeners) {
    listener->Shutdown(absl::ToChronoTime(deadline));
    deadline = absl::Now();  // Nothing on the health listener is worth waiting for.
  }
  stopped.Notify();
}

}  // namespace bilayer
