#include "client/client.h"

#include <algorithm>

#include "absl/status/status_macros.h"
#include "absl/time/clock.h"
#include "client/connection.h"
#include "client/predict_run.h"
#include "proto/status.h"

namespace bilayer {
namespace {

template <class Request, class Response>
absl::StatusOr<Response> Call(Connection& connection,
                              grpc::Status (v1::Classifier::Stub::*method)(grpc::ClientContext*,
                                                                           const Request&,
                                                                           Response*),
                              const Request& request, int max_attempts) {
  for (int failures = 1;; ++failures) {
    grpc::ClientContext context;
    context.set_deadline(absl::ToChronoTime(absl::Now() + connection.options().timeout));
    Response response;
    absl::Status status = FromGrpc((*connection.stub().*method)(&context, request, &response));
    if (status.ok()) return response;
    // gRPC drops calls while its buffers are full.
    if (absl::IsResourceExhausted(status) && request.ByteSizeLong() <= kMaxMessageBytes)
      status = absl::UnavailableError(status.message());
    ABSL_RETURN_IF_ERROR(connection.BackOff(status, failures, max_attempts));
  }
}

}  // namespace

Client::Client(std::unique_ptr<Connection> connection) : connection_(std::move(connection)) {}
Client::~Client() = default;

absl::StatusOr<std::unique_ptr<Client>> Client::Connect(const ClientOptions& options) {
  // A wrong address is likelier than an outage at this point, and should be reported soon.
  constexpr int kFirstContactAttempts = 5;
  ABSL_ASSIGN_OR_RETURN(auto connection, Connection::Open(options));
  std::unique_ptr<Client> client(new Client(std::move(connection)));
  ABSL_ASSIGN_OR_RETURN(client->model_,
                        Call(*client->connection_, &v1::Classifier::Stub::GetModelInfo, {},
                             std::min(options.max_attempts, kFirstContactAttempts)));
  return client;
}

absl::StatusOr<v1::PredictResponse> Client::Predict(v1::PredictRequest request) {
  request.set_model_id(model_.id());
  return Call(*connection_, &v1::Classifier::Stub::Predict, request,
              connection_->options().max_attempts);
}

absl::StatusOr<v1::ExtractFeaturesResponse> Client::ExtractFeatures(
    const v1::ExtractFeaturesRequest& request) {
  return Call(*connection_, &v1::Classifier::Stub::ExtractFeatures, request,
              connection_->options().max_attempts);
}

absl::Status Client::PredictAll(const v1::PredictOptions& options, RecordSource next,
                                ResultSink emit, Pause pause) {
  v1::PredictRequest empty_request;
  *empty_request.mutable_options() = options;
  empty_request.set_model_id(model_.id());
  return RunPredictions(*connection_, empty_request, next, emit, pause);
}

}  // namespace bilayer
