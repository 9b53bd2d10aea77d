// The server's Prometheus metrics. Every label's value comes from the server or its model, and
// never from a client. docs/server.md lists them.

#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

#include "absl/status/statusor.h"
#include "absl/time/time.h"
#include "core/models/model.h"
#include "server/admission.h"

namespace bilayer {

enum class Method : uint8_t { kPredict, kPredictStream, kExtractFeatures, kGetModelInfo };
inline constexpr std::array<std::string_view, 4> kMethodNames = {"Predict", "PredictStream",
                                                                 "ExtractFeatures", "GetModelInfo"};

// Thread-safe. `model` and `admission` must outlive it.
class Metrics {
 public:
  Metrics(const Model& model, const Admission& admission);
  ~Metrics();

  // Serves /metrics over HTTP, and returns the port.
  absl::StatusOr<int> Listen(const std::string& address);

  void SetReady(bool ready);
  void CountCall(Method method, absl::StatusCode code);
  void CountShed(bool for_streams);
  // `status` is why the protein was not answered, or OK.
  void CountProtein(const absl::Status& status);
  void CountPrediction(const Prediction& prediction);
  void ObserveRequest(Method method, absl::Duration duration);
  // `stage` is "queue", "parse" or a member's name.
  void ObserveStage(std::string_view stage, absl::Duration duration);
  void ObserveBatch(size_t proteins);

 private:
  struct Series;
  std::unique_ptr<Series> series_;
};

}  // namespace bilayer
