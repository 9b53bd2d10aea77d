// Sends Predict calls at a fixed rate, whether or not earlier ones have been answered.

#pragma once

#include <map>
#include <span>
#include <vector>

#include "absl/status/statusor.h"
#include "client/options.h"
#include "proto/api.h"

namespace bilayer {

// For each status that calls ended with, their latencies in seconds, in ascending order.
using Latencies = std::map<absl::StatusCode, std::vector<double>>;

// Goes round `requests`, `rate` calls a second for `duration`, then waits for the last answers. No
// call is retried. A latency runs from when the call was due, so a generator that falls behind does
// not flatter the server.
absl::StatusOr<Latencies> GenerateLoad(const ClientOptions& options,
                                       std::span<const v1::PredictRequest> requests, double rate,
                                       absl::Duration duration);

}  // namespace bilayer
