#include "server/service.h"

#include "bilayer/v1/bilayer.grpc.pb.h"
#include "proto/status.h"
#include "server/messages.h"
#include "server/stream_call.h"

namespace bilayer {
namespace {

// A call with one request. It deletes itself.
class UnaryCall final : public grpc::ServerUnaryReactor, private Call {
 public:
  UnaryCall(Engine& engine, grpc::CallbackServerContext& context, Method method)
      : Call(context, method), engine_(engine) {
    engine.calls().Add(*this);
  }

  template <class Request, class Response>
  static UnaryCall* Compute(Engine& engine, grpc::CallbackServerContext& context, Method method,
                            const Request& request, Response& response) {
    auto* call = new UnaryCall(engine, context, method);
    const auto done = [call, &response](const absl::Status& status) {
      call->CountProteins(response.results_size());
      call->End(status);
    };
    Job& job = call->job_.emplace(
        request, response, JobOwner{method, [call] { return call->cancelled_.load(); }, done});
    if (const absl::Status status = engine.Admit(job); status.ok()) {
      engine.Submit(job, call->flow_);
    } else {
      call->End(status);
    }
    return call;
  }

  void End(const absl::Status& status) {
    status_ = status;
    SetWaitingForClient(true);
    Finish(ToGrpc(status));
  }

  void OnCancel() override { cancelled_ = true; }

  void OnDone() override {
    engine_.calls().Remove(*this, status_);
    delete this;
  }

 private:
  Engine& engine_;
  std::atomic<bool> cancelled_ = false;
  Batcher::Flow flow_;
  std::optional<Job> job_;
  absl::Status status_;
};

class ClassifierService final : public v1::Classifier::CallbackService {
 public:
  explicit ClassifierService(Engine& engine) : engine_(engine) {}

  grpc::ServerUnaryReactor* Predict(grpc::CallbackServerContext* context,
                                    const v1::PredictRequest* request,
                                    v1::PredictResponse* response) override {
    return UnaryCall::Compute(engine_, *context, Method::kPredict, *request, *response);
  }

  grpc::ServerBidiReactor<v1::PredictRequest, v1::PredictResponse>* PredictStream(
      grpc::CallbackServerContext* context) override {
    return StartStreamCall(engine_, *context);
  }

  grpc::ServerUnaryReactor* ExtractFeatures(grpc::CallbackServerContext* context,
                                            const v1::ExtractFeaturesRequest* request,
                                            v1::ExtractFeaturesResponse* response) override {
    return UnaryCall::Compute(engine_, *context, Method::kExtractFeatures, *request, *response);
  }

  grpc::ServerUnaryReactor* GetModelInfo(grpc::CallbackServerContext* context,
                                         const v1::GetModelInfoRequest* /*request*/,
                                         v1::ModelInfo* response) override {
    *response = ToMessage(engine_.model().info());
    auto* call = new UnaryCall(engine_, *context, Method::kGetModelInfo);
    call->End(absl::OkStatus());
    return call;
  }

 private:
  Engine& engine_;
};

}  // namespace

std::unique_ptr<grpc::Service> MakeClassifierService(Engine& engine) {
  return std::make_unique<ClassifierService>(engine);
}

}  // namespace bilayer
