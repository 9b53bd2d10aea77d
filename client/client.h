// The client library: calls a Bilayer server. It needs no LibTorch.
//
//   ABSL_ASSIGN_OR_RETURN(auto client, bilayer::Client::Connect({.address = "localhost:50051"}));
//   bilayer::MultiFileReader files({"P1.pssm", "P2.pssm"});
//   return client->PredictAll({}, [&] { return files.Next(); }, [](const bilayer::v1::Result& r) {
//     std::cout << r.id() << '\t' << r.prediction() << '\n';
//     return absl::OkStatus();
//   });

#pragma once

#include <memory>
#include <optional>

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "client/options.h"
#include "core/io/record_reader.h"
#include "proto/api.h"

namespace bilayer {

class Connection;

using RecordSource = absl::FunctionRef<std::optional<Record>()>;
using Pause = absl::FunctionRef<absl::Status()>;
using ResultSink = absl::FunctionRef<absl::Status(const v1::Result&)>;

// A client keeps to the model that it met when it connected. Every call blocks, and retries with
// back-off when a server is unavailable or holds another model. Thread-safe.
class Client {
 public:
  static absl::StatusOr<std::unique_ptr<Client>> Connect(const ClientOptions& options);
  ~Client();

  const v1::ModelInfo& model() const { return model_; }

  absl::StatusOr<v1::PredictResponse> Predict(v1::PredictRequest request);
  absl::StatusOr<v1::ExtractFeaturesResponse> ExtractFeatures(
      const v1::ExtractFeaturesRequest& request);

  // Streams any number of records in bounded memory. `emit` gets one result for each, in order,
  // with the record's source as its tag; a record that is already in error is passed through. What
  // a lost server left unanswered is sent again, and a protein that keeps failing gets an error
  // result. Results come in runs, and `pause` follows each, so that output can be flushed before
  // the call waits again. The functions run on the calling thread. An error from one ends the call
  // and is returned.
  absl::Status PredictAll(const v1::PredictOptions& options, RecordSource next, ResultSink emit,
                          Pause pause = absl::OkStatus);

 private:
  explicit Client(std::unique_ptr<Connection> connection);

  std::unique_ptr<Connection> connection_;
  v1::ModelInfo model_;
};

}  // namespace bilayer
