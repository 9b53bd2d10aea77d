// Turns bytes into requests and responses into bytes. Left to gRPC, a request that does not parse
// would look like the end of its stream, and one of millions of empty inputs would take a gigabyte.

#pragma once

#include <google/protobuf/message.h>
#include <grpcpp/support/byte_buffer.h>

#include <optional>
#include <vector>

#include "absl/status/statusor.h"
#include "proto/api.h"

namespace bilayer {

// A v1::Input, which nothing has checked yet.
struct RawInput {
  std::string tag;
  std::optional<v1::File> file;
  Protein protein;  // If there is no file.
};

// Returns a request's inputs, leaves its other fields in `request`, and empties `bytes`.
absl::StatusOr<std::vector<RawInput>> Decode(grpc::ByteBuffer& bytes,
                                             google::protobuf::Message& request);
grpc::ByteBuffer Encode(const google::protobuf::Message& response);

absl::Status TooManyProteins();

}  // namespace bilayer
