#include "server/wire.h"

#include <google/protobuf/io/coded_stream.h>
#include <google/protobuf/io/zero_copy_stream_impl_lite.h>
#include <google/protobuf/wire_format_lite.h>
#include <grpcpp/support/proto_buffer_reader.h>

#include <tuple>

#include "absl/cleanup/cleanup.h"

namespace bilayer {
namespace {

namespace io = google::protobuf::io;
using google::protobuf::internal::WireFormatLite;

static_assert(int{v1::PredictRequest::kInputsFieldNumber} ==
              int{v1::ExtractFeaturesRequest::kInputsFieldNumber});
constexpr uint32_t kInputTag = WireFormatLite::MakeTag(v1::PredictRequest::kInputsFieldNumber,
                                                       WireFormatLite::WIRETYPE_LENGTH_DELIMITED);

// The message lasts only for this call, so the scores are copied while they are in the cache.
bool ReadInput(io::CodedInputStream& in, RawInput& input) {
  int size = 0;
  if (!in.ReadVarintSizeAsInt(&size) || size > in.BytesUntilLimit()) return false;
  const auto limit = in.PushLimit(size);
  v1::Input message;
  if (!message.ParseFromCodedStream(&in) || !in.ConsumedEntireMessage()) return false;
  in.PopLimit(limit);
  input.tag = std::move(*message.mutable_tag());
  if (message.has_file()) {
    input.file = std::move(*message.mutable_file());
    return true;
  }
  const std::string& scores = message.protein().scores();
  const auto* const first = reinterpret_cast<const int8_t*>(scores.data());
  input.protein.scores.assign(first, first + scores.size());
  input.protein.residues = std::move(*message.mutable_protein()->mutable_residues());
  return true;
}

}  // namespace

absl::Status TooManyProteins() {
  return absl::InvalidArgumentError(absl::StrCat("the request holds more than the limit of ",
                                                 kMaxProteinsPerRequest, " proteins: split it"));
}

absl::StatusOr<std::vector<RawInput>> Decode(grpc::ByteBuffer& bytes,
                                             google::protobuf::Message& request) {
  constexpr int kMostFields = 2 * kMaxProteinsPerRequest;
  const absl::Cleanup empty = [&] { bytes.Clear(); };
  const auto size = static_cast<int>(bytes.Length());
  grpc::ProtoBufferReader reader(&bytes);
  io::CodedInputStream in(&reader);
  std::ignore = in.PushLimit(size);
  std::vector<RawInput> inputs;
  std::string others;
  bool parses = reader.status().ok();
  {
    io::StringOutputStream sink(&others);
    io::CodedOutputStream out(&sink);
    for (int fields = 0; parses && in.BytesUntilLimit() > 0; ++fields) {
      if (fields == kMostFields) return TooManyProteins();
      const uint32_t tag = in.ReadTag();
      parses = tag == kInputTag ? ReadInput(in, inputs.emplace_back())
                                : WireFormatLite::SkipField(&in, tag, &out);
    }
  }
  if (parses && request.ParseFromString(others)) return inputs;
  return absl::InvalidArgumentError("the request does not parse: is a tag or name not UTF-8?");
}

grpc::ByteBuffer Encode(const google::protobuf::Message& response) {
  const grpc::Slice slice(response.SerializeAsString());
  return {&slice, 1};
}

}  // namespace bilayer
