// bilayer bench: open-loop load on a server, and the latencies that it gives.

#include <cmath>

#include "client/cli/commands.h"
#include "client/cli/input.h"
#include "client/cli/session.h"
#include "client/load_generator.h"

namespace bilayer {
namespace {

// Requests of `options.batch` proteins each, from the first of the readable proteins in `files`.
std::vector<v1::PredictRequest> ReadRequests(std::vector<std::string> files,
                                             const CommandOptions& options) {
  constexpr size_t kMostProteins = 4096;
  std::vector<Protein> proteins;
  NextRecord next_record = ReadRecords(std::move(files));
  for (auto record = next_record(); record && proteins.size() < kMostProteins;
       record = next_record()) {
    if (record->status.ok()) proteins.push_back(std::move(record->protein));
  }
  std::vector<v1::PredictRequest> requests;
  for (size_t next = 0; next < proteins.size();) {
    v1::PredictRequest& request = requests.emplace_back();
    *request.mutable_options() = options.predict;
    while (request.inputs_size() < options.batch)
      *request.add_inputs() = ToInput(proteins[next++ % proteins.size()]);
  }
  return requests;
}

}  // namespace

ExitStatus RunBench(const CommandOptions& options) {
  absl::StatusOr<std::vector<std::string>> files = FindInputs(options.paths);
  if (!files.ok()) return NothingRan(files.status());
  const std::vector<v1::PredictRequest> requests = ReadRequests(*std::move(files), options);
  if (requests.empty()) return NothingRan(absl::NotFoundError("found no protein to send"));
  const absl::StatusOr<Session> session = OpenSession(options);
  if (!session.ok()) return NothingRan(session.status());
  const absl::StatusOr<Latencies> latencies =
      GenerateLoad(session->options, requests, options.rate, absl::Seconds(options.seconds));
  if (!latencies.ok()) return NothingRan(latencies.status());

  OutputFile out;
  TableWriter table(out, options.format,
                    {"code", "calls", "proteins", "p50_ms", "p90_ms", "p99_ms", "max_ms"});
  for (const auto& [code, seconds] : *latencies) {
    table.Text(absl::StatusCodeToString(code))
        .Integer(std::ssize(seconds))
        .Integer(std::ssize(seconds) * options.batch);
    for (const double share : {0.5, 0.9, 0.99, 1.0}) {
      table.Fixed(
          1000 *
          seconds[static_cast<size_t>(std::ceil(share * static_cast<double>(seconds.size()))) - 1]);
    }
    if (const absl::Status status = table.EndRow(); !status.ok()) return NothingRan(status);
  }
  return latencies->size() == 1 && latencies->contains(absl::StatusCode::kOk)
             ? ExitStatus::kOk
             : ExitStatus::kSomeErrors;
}

}  // namespace bilayer
