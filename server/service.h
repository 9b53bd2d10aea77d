// The gRPC service. Its callbacks only check and queue work; the batcher's threads do the rest.

#pragma once

#include "bilayer/v1/bilayer.grpc.pb.h"
#include "core/models/model.h"
#include "server/batcher.h"

namespace bilayer {

// `model` must outlive the service, and the service its gRPC server.
class ClassifierService final : public v1::Classifier::CallbackService {
 public:
  ClassifierService(const Model& model, const BatcherOptions& options);

  grpc::ServerUnaryReactor* Predict(grpc::CallbackServerContext* context,
                                    const v1::PredictRequest* request,
                                    v1::PredictResponse* response) override;
  grpc::ServerBidiReactor<v1::PredictRequest, v1::PredictResponse>* PredictStream(
      grpc::CallbackServerContext* context) override;
  grpc::ServerUnaryReactor* ExtractFeatures(grpc::CallbackServerContext* context,
                                            const v1::ExtractFeaturesRequest* request,
                                            v1::ExtractFeaturesResponse* response) override;
  grpc::ServerUnaryReactor* GetModelInfo(grpc::CallbackServerContext* context,
                                         const v1::GetModelInfoRequest* request,
                                         v1::ModelInfo* response) override;

 private:
  const Model& model_;
  Batcher batcher_;
};

}  // namespace bilayer
