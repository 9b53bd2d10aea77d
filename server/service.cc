#include "server/service.h"

#include "proto/status.h"
#include "server/job.h"
#include "server/messages.h"
#include "server/stream_call.h"

namespace bilayer {
namespace {

// A call with one request. It deletes itself.
class UnaryCall final : public grpc::ServerUnaryReactor {
 public:
  template <class Request, class Response>
  UnaryCall(const Model& model, Batcher& batcher, const Request& request, Response& response)
      : job_(request, response,
             {.abandoned = [this] { return cancelled_.load(); },
              .done = [this](const absl::Status& status) { Finish(ToGrpc(status)); }}) {
    if (const absl::Status status = job_.Check(model); !status.ok()) {
      Finish(ToGrpc(status));
      return;
    }
    batcher.Submit(job_, job_.Residues(), flow_);
  }

  void OnCancel() override { cancelled_ = true; }
  void OnDone() override { delete this; }

 private:
  std::atomic<bool> cancelled_ = false;
  Batcher::Flow flow_;
  Job job_;
};

}  // namespace

ClassifierService::ClassifierService(const Model& model, const BatcherOptions& options)
    : model_(model), batcher_(options, [&model](std::span<const BatchItem> batch) {
        Job::Process(model, batch);
      }) {}

grpc::ServerUnaryReactor* ClassifierService::Predict(grpc::CallbackServerContext* /*context*/,
                                                     const v1::PredictRequest* request,
                                                     v1::PredictResponse* response) {
  return new UnaryCall(model_, batcher_, *request, *response);
}

grpc::ServerBidiReactor<v1::PredictRequest, v1::PredictResponse>* ClassifierService::PredictStream(
    grpc::CallbackServerContext* context) {
  context->AddInitialMetadata(kModelHeader, model_.info().id);
  return StartStreamCall(model_, batcher_);
}

grpc::ServerUnaryReactor* ClassifierService::ExtractFeatures(
    grpc::CallbackServerContext* /*context*/, const v1::ExtractFeaturesRequest* request,
    v1::ExtractFeaturesResponse* response) {
  return new UnaryCall(model_, batcher_, *request, *response);
}

grpc::ServerUnaryReactor* ClassifierService::GetModelInfo(
    grpc::CallbackServerContext* context, const v1::GetModelInfoRequest* /*request*/,
    v1::ModelInfo* response) {
  *response = ToMessage(model_.info());
  grpc::ServerUnaryReactor* reactor = context->DefaultReactor();
  reactor->Finish(grpc::Status::OK);
  return reactor;
}

}  // namespace bilayer
