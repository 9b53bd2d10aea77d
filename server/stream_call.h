// One PredictStream call: requests are computed side by side and answered in order.

#pragma once

#include <grpcpp/support/server_callback.h>

#include "server/engine.h"

namespace bilayer {

using ByteStreamReactor = grpc::ServerBidiReactor<grpc::ByteBuffer, grpc::ByteBuffer>;

// The reactor deletes itself when the call is over.
ByteStreamReactor* StartStreamCall(Engine& engine, grpc::CallbackServerContext& context);

}  // namespace bilayer
