// Turns bytes into requests and responses into bytes. Left to gRPC, a request that does not parse
// would look like the end of its stream, and one of millions of empty inputs would take a gigabyte.

#pragma once

#include <google/protobuf/message.h>
#include <grpcpp/support/byte_buffer.h>

#include "absl/status/status.h"

namespace bilayer {

// Empties `bytes`.
absl::Status Decode(grpc::ByteBuffer& bytes, google::protobuf::Message& request);
grpc::ByteBuffer Encode(const google::protobuf::Message& response);

absl::Status TooManyProteins();

}  // namespace bilayer
