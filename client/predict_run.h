// Client::PredictAll: batches records, keeps a window of batches in flight, and sends again what a
// lost server left unanswered. Private to the client library.

#pragma once

#include "client/client.h"
#include "client/connection.h"

namespace bilayer {

// Each request is `empty_request` with some inputs added.
absl::Status RunPredictions(Connection& connection, const v1::PredictRequest& empty_request,
                            RecordSource next, ResultSink emit, Pause pause);

}  // namespace bilayer
