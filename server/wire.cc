#include "server/wire.h"

#include <google/protobuf/io/coded_stream.h>
#include <google/protobuf/wire_format_lite.h>
#include <grpcpp/support/proto_buffer_reader.h>

#include "absl/cleanup/cleanup.h"
#include "proto/api.h"

namespace bilayer {

absl::Status TooManyProteins() {
  return absl::InvalidArgumentError(absl::StrCat("the request holds more than the limit of ",
                                                 kMaxProteinsPerRequest, " proteins: split it"));
}

absl::Status Decode(grpc::ByteBuffer& bytes, google::protobuf::Message& request) {
  constexpr int kMostFields = 2 * kMaxProteinsPerRequest;
  const absl::Cleanup empty = [&] { bytes.Clear(); };
  {
    grpc::ProtoBufferReader reader(&bytes);
    google::protobuf::io::CodedInputStream scan(&reader);
    for (int fields = 0; const uint32_t tag = scan.ReadTag(); ++fields) {
      if (fields == kMostFields) return TooManyProteins();
      if (!google::protobuf::internal::WireFormatLite::SkipField(&scan, tag)) break;
    }
  }
  grpc::ProtoBufferReader reader(&bytes);
  if (reader.status().ok() && request.ParseFromZeroCopyStream(&reader)) return absl::OkStatus();
  return absl::InvalidArgumentError("the request does not parse: is a tag or name not UTF-8?");
}

grpc::ByteBuffer Encode(const google::protobuf::Message& response) {
  const grpc::Slice slice(response.SerializeAsString());
  return {&slice, 1};
}

}  // namespace bilayer
