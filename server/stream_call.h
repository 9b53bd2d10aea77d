// One PredictStream call: requests are computed side by side and answered in order.

#pragma once

#include <grpcpp/support/server_callback.h>

#include "core/models/model.h"
#include "proto/api.h"
#include "server/batcher.h"

namespace bilayer {

// The reactor deletes itself when the call is over.
grpc::ServerBidiReactor<v1::PredictRequest, v1::PredictResponse>* StartStreamCall(
    const Model& model, Batcher& batcher);

}  // namespace bilayer
