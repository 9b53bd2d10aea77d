// One PredictStream call, with a time limit on each step. Private to the client library.

#pragma once

#include <grpcpp/completion_queue.h>
#include <grpcpp/generic/generic_stub.h>

#include <memory>
#include <span>

#include "client/connection.h"

namespace bilayer {

// Messages that are set end to end read as one. So a protein can be encoded by itself, while it is
// still in the cache, and gRPC sends such pieces without copying them.
grpc::Slice EncodePiece(const v1::PredictRequest& part);

// Every method blocks. After one returns false, only Close() is of use. Not thread-safe.
class Stream {
 public:
  explicit Stream(Connection& connection);
  ~Stream();

  // Whether a server has taken the call, and has not since ended it for a reason of its own.
  bool accepted() const { return accepted_; }

  // Sends one request.
  bool Write(std::span<const grpc::Slice> pieces);
  bool Read(v1::PredictResponse& response);
  // Ends the call and returns its status. A step that timed out gives DeadlineExceeded.
  absl::Status Close();

 private:
  // Waits for the one operation under way.
  bool Wait();

  const absl::Duration timeout_;
  grpc::TemplatedGenericStub<grpc::ByteBuffer, v1::PredictResponse> stub_;
  grpc::CompletionQueue queue_;
  grpc::ClientContext context_;
  std::unique_ptr<grpc::ClientAsyncReaderWriter<grpc::ByteBuffer, v1::PredictResponse>> call_;
  bool accepted_ = false;
  bool timed_out_ = false;
  bool closed_ = false;
};

}  // namespace bilayer
