#include "server/service.h"

#include "bilayer/v1/bilayer.grpc.pb.h"
#include "proto/status.h"
#include "server/messages.h"
#include "server/stream_call.h"

namespace bilayer {
namespace {

// A call with one request. It deletes itself.
class UnaryCall : public grpc::ServerUnaryReactor, protected Call {
 public:
  UnaryCall(Engine& engine, grpc::CallbackServerContext& context, Method method)
      : Call(context, method), engine_(engine) {
    engine.calls().Add(*this);
  }

  void End(const absl::Status& status) {
    status_ = status;
    SetWaitingForClient(true);
    Finish(ToGrpc(status));
  }

  void OnDone() override {
    engine_.calls().Remove(*this, status_);
    delete this;
  }

 private:
  Engine& engine_;
  absl::Status status_;
};

// One whose request is a job for the engine.
class JobCall final : public UnaryCall {
 public:
  JobCall(Engine& engine, grpc::CallbackServerContext& context, Method method,
          const grpc::ByteBuffer& in, grpc::ByteBuffer& out)
      : UnaryCall(engine, context, method) {
    const auto done = [this, &out](const absl::Status& status) {
      CountProteins(job_->results());
      out.Swap(&job_->response());
      End(status);
    };
    // gRPC keeps the bytes until the call ends, so emptying them halves what a waiting call holds.
    Job& job = job_.emplace(const_cast<grpc::ByteBuffer&>(in),
                            JobOwner{method, [this] { return cancelled_.load(); }, done});
    const absl::Status status = engine.Admit(job);
    status.ok() ? engine.Submit(job, flow_) : End(status);
  }

  void OnCancel() override { cancelled_ = true; }

 private:
  std::atomic<bool> cancelled_ = false;
  Batcher::Flow flow_;
  std::optional<Job> job_;
};

using v1::Classifier;
class ClassifierService final
    : public Classifier::WithRawCallbackMethod_Predict<
          Classifier::WithRawCallbackMethod_PredictStream<
              Classifier::WithRawCallbackMethod_ExtractFeatures<
                  Classifier::WithCallbackMethod_GetModelInfo<Classifier::Service>>>> {
 public:
  explicit ClassifierService(Engine& engine) : engine_(engine) {}

  grpc::ServerUnaryReactor* Predict(grpc::CallbackServerContext* context,
                                    const grpc::ByteBuffer* in, grpc::ByteBuffer* out) override {
    return new JobCall(engine_, *context, Method::kPredict, *in, *out);
  }

  ByteStreamReactor* PredictStream(grpc::CallbackServerContext* context) override {
    return StartStreamCall(engine_, *context);
  }

  grpc::ServerUnaryReactor* ExtractFeatures(grpc::CallbackServerContext* context,
                                            const grpc::ByteBuffer* in,
                                            grpc::ByteBuffer* out) override {
    return new JobCall(engine_, *context, Method::kExtractFeatures, *in, *out);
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
