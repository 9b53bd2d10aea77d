#include "server/wire.h"

#include <gmock/gmock.h>

#include <random>

#include "absl/log/globals.h"
#include "tests/support/proteins.h"

namespace bilayer {
namespace {

// Its options and model id come both before and after inputs, beside a field of a later version.
std::string RequestBytes() {
  v1::PredictRequest first, second;
  first.mutable_options()->set_member("drhgnn");
  first.set_model_id("old");
  *first.add_inputs() = ToInput(RandomProtein(3, 1));
  first.mutable_inputs(0)->set_tag("packed");
  second.mutable_options()->set_with_nearest(true);
  second.set_model_id("new");
  second.add_inputs()->mutable_file()->set_content(">P1\nMKV\n");
  second.add_inputs();
  second.add_inputs()->mutable_protein()->set_residues("mkv");
  return first.SerializeAsString() + "\x7A\x05later" + second.SerializeAsString();
}

// Returns whether `bytes` parse, which must be as Protobuf's own parser finds.
bool ExpectDecodedAsWhole(const std::string& bytes, size_t slice_size) {
  std::vector<grpc::Slice> slices = {grpc::Slice()};
  for (size_t at = 0; at < bytes.size(); at += slice_size)
    slices.emplace_back(bytes.substr(at, slice_size));
  grpc::ByteBuffer buffer(slices.data(), slices.size());
  v1::PredictRequest whole, rest;
  const absl::StatusOr<std::vector<RawInput>> inputs = Decode(buffer, rest);
  const bool parses = whole.ParseFromString(bytes);
  EXPECT_EQ(inputs.ok(), parses) << testing::PrintToString(bytes);
  if (!parses || !inputs.ok()) return false;
  EXPECT_EQ(rest.model_id(), whole.model_id());
  EXPECT_EQ(rest.options().SerializeAsString(), whole.options().SerializeAsString());
  std::vector<std::string> found, expected;
  for (const auto& [tag, file, protein] : *inputs) {
    found.insert(found.end(), {tag,
                               file ? "file " + file->SerializeAsString() : "",
                               protein.residues,
                               {protein.scores.begin(), protein.scores.end()}});
  }
  for (const v1::Input& input : whole.inputs()) {
    expected.insert(
        expected.end(),
        {input.tag(), input.has_file() ? "file " + input.file().SerializeAsString() : "",
         input.protein().residues(), input.protein().scores()});
  }
  EXPECT_EQ(found, expected);
  return true;
}

TEST(Decode, AgreesWithProtobufOnWholeCutAndDamagedRequests) {
  // Protobuf logs each string that is not UTF-8.
  absl::SetMinLogLevel(absl::LogSeverityAtLeast::kFatal);
  const std::string bytes = RequestBytes();
  for (const size_t slice_size : {1, 7, 1000}) ASSERT_TRUE(ExpectDecodedAsWhole(bytes, slice_size));
  for (size_t size = 0; size < bytes.size(); ++size)
    ExpectDecodedAsWhole(bytes.substr(0, size), 20);
  std::mt19937 random(1);
  int parsed = 0;
  constexpr int kTrials = 20'000;
  for (int trial = 0; trial < kTrials; ++trial) {
    std::string damaged = bytes;
    for (int i = 0; i <= trial % 3; ++i)
      damaged[random() % bytes.size()] = static_cast<char>(random());
    parsed += static_cast<int>(ExpectDecodedAsWhole(damaged, 1 + random() % 40));
  }
  EXPECT_THAT(parsed, testing::AllOf(testing::Gt(kTrials / 10), testing::Lt(kTrials * 9 / 10)));
}

}  // namespace
}  // namespace bilayer
