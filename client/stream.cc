#include "client/stream.h"

#include <tuple>

#include "absl/strings/str_cat.h"
#include "absl/time/clock.h"
#include "proto/api.h"
#include "proto/status.h"

namespace bilayer {

grpc::Slice EncodePiece(const v1::PredictRequest& part) {
  grpc_slice piece = grpc_slice_malloc(part.ByteSizeLong());
  std::ignore = part.SerializeWithCachedSizesToArray(GRPC_SLICE_START_PTR(piece));
  return {piece, grpc::Slice::STEAL_REF};
}

Stream::Stream(Connection& connection)
    : timeout_(connection.options().timeout),
      stub_(connection.channel()),
      call_(stub_.PrepareCall(&context_, "/bilayer.v1.Classifier/PredictStream", &queue_)) {
  call_->StartCall(this);
  if (!Wait()) return;
  call_->ReadInitialMetadata(this);
  accepted_ = Wait() && context_.GetServerInitialMetadata().count(kModelHeader) > 0;
}

Stream::~Stream() {
  if (!closed_) {
    context_.TryCancel();
    Close().IgnoreError();
  }
  queue_.Shutdown();
  void* tag = nullptr;
  for (bool ok = false; queue_.Next(&tag, &ok);) {
  }
}

bool Stream::Wait() {
  void* tag = nullptr;
  bool ok = false;
  if (queue_.AsyncNext(&tag, &ok, absl::ToChronoTime(absl::Now() + timeout_)) ==
      grpc::CompletionQueue::GOT_EVENT) {
    return ok;
  }
  timed_out_ = true;
  context_.TryCancel();
  queue_.Next(&tag, &ok);
  return false;
}

bool Stream::Write(std::span<const grpc::Slice> pieces) {
  call_->Write(grpc::ByteBuffer(pieces.data(), pieces.size()), this);
  return Wait();
}

bool Stream::Read(v1::PredictResponse& response) {
  call_->Read(&response, this);
  return Wait();
}

absl::Status Stream::Close() {
  closed_ = true;
  call_->WritesDone(this);
  Wait();
  // The status arrives only after every response has been read.
  for (v1::PredictResponse ignored; Read(ignored);) {
  }
  grpc::Status status;
  call_->Finish(&status, this);
  Wait();
  if (context_.GetServerTrailingMetadata().count(kRefusedTrailer) > 0) accepted_ = false;
  if (!timed_out_) return FromGrpc(status);
  return absl::DeadlineExceededError(
      absl::StrCat("the server was silent for ", absl::FormatDuration(timeout_)));
}

}  // namespace bilayer
