#include "client/load_generator.h"

#include <algorithm>

#include "absl/status/status_macros.h"
#include "absl/time/clock.h"
#include "client/connection.h"

namespace bilayer {

absl::StatusOr<Latencies> GenerateLoad(const ClientOptions& options,
                                       std::span<const v1::PredictRequest> requests, double rate,
                                       absl::Duration duration) {
  // Bounds the generator's own memory when a server stops answering.
  constexpr int kMostOpenCalls = 10'000;
  struct OpenCall {
    grpc::ClientContext context;
    v1::PredictResponse response;
  };
  ABSL_ASSIGN_OR_RETURN(const std::unique_ptr<Connection> connection, Connection::Open(options));
  const auto stub = connection->stub();
  absl::Mutex mutex;
  Latencies latencies;
  int open = 0;
  const auto has_room = [&] { return open < kMostOpenCalls; };
  const auto all_done = [&] { return open == 0; };

  const absl::Time start = absl::Now();
  for (size_t sent = 0; absl::Seconds(static_cast<double>(sent) / rate) < duration; ++sent) {
    const absl::Time due = start + absl::Seconds(static_cast<double>(sent) / rate);
    absl::SleepFor(due - absl::Now());
    {
      const absl::MutexLock lock(mutex, absl::Condition(&has_room));
      ++open;
    }
    auto* call = new OpenCall;
    call->context.set_deadline(absl::ToChronoTime(due + options.timeout));
    stub->async()->Predict(
        &call->context, &requests[sent % requests.size()], &call->response,
        [&, call, due](const grpc::Status& status) {
          delete call;
          const absl::MutexLock lock(mutex);
          latencies[static_cast<absl::StatusCode>(status.error_code())].push_back(
              absl::ToDoubleSeconds(absl::Now() - due));
          --open;
        });
  }
  const absl::MutexLock lock(mutex, absl::Condition(&all_done));
  for (auto& [code, seconds] : latencies) std::ranges::sort(seconds);
  return latencies;
}

}  // namespace bilayer
