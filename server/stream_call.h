// One PredictStream call: requests are computed side by side and answered in order.

#pragma once

#include <grpcpp/support/server_callback.h>

#include "server/engine.h"

namespace bilayer {

// The reactor deletes itself when the call is over.
grpc::ServerBidiReactor<v1::PredictRequest, v1::PredictResponse>* StartStreamCall(
    Engine& engine, grpc::CallbackServerContext& context);

}  // namespace bilayer
