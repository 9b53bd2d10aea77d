// One PredictStream call, with a time limit on each step. Private to the client library.

#pragma once

#include <grpcpp/completion_queue.h>

#include <memory>

#include "client/connection.h"

namespace bilayer {

// Every method blocks. After one returns false, only Close() is of use. Not thread-safe.
class Stream {
 public:
  explicit Stream(Connection& connection);
  ~Stream();

  // Whether a server has taken the call, and has not since ended it for a reason of its own.
  bool accepted() const { return accepted_; }

  bool Write(const v1::PredictRequest& request);
  bool Read(v1::PredictResponse& response);
  // Ends the call and returns its status. A step that timed out gives DeadlineExceeded.
  absl::Status Close();

 private:
  // Waits for the one operation under way.
  bool Wait();

  const absl::Duration timeout_;
  const std::shared_ptr<v1::Classifier::Stub> stub_;
  grpc::CompletionQueue queue_;
  grpc::ClientContext context_;
  std::unique_ptr<grpc::ClientAsyncReaderWriter<v1::PredictRequest, v1::PredictResponse>> call_;
  bool accepted_ = false;
  bool timed_out_ = false;
  bool closed_ = false;
};

}  // namespace bilayer
