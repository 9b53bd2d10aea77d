// What the client and the server must agree on beyond the .proto file.

#pragma once

#include <string>
#include <string_view>

#include "absl/status/status.h"
#include "absl/strings/str_cat.h"
#include "bilayer/v1/bilayer.pb.h"
#include "core/io/record_reader.h"

namespace bilayer {

inline constexpr std::string_view kVersion = BILAYER_VERSION;
inline constexpr int kMaxMessageBytes = 32 << 20;
inline constexpr int kMaxProteinsPerRequest = 1024;
inline constexpr int kMaxResiduesPerRequest = 1'000'000;
inline constexpr size_t kMaxTagBytes = 1024;
// Initial metadata that a server sends, with its model's id, once it has accepted a stream.
inline constexpr const char* kModelHeader = "bilayer-model";
// Trailing metadata with which a server ends a stream for a reason of its own, such as overload.
inline constexpr const char* kRefusedTrailer = "bilayer-refused";
inline constexpr std::string_view kNonMembrane = "non-membrane";

// The address of the socket in a private server's folder. gRPC reads it as a URI.
inline std::string PrivateAddress(std::string_view folder) {
  std::string address = "unix:";
  for (const unsigned char byte : folder)
    absl::StrAppend(&address, "%", absl::Hex(byte, absl::kZeroPad2));
  return address + "/socket";
}

inline void SetProtein(const Protein& protein, v1::Input& input) {
  input.mutable_protein()->set_residues(protein.residues);
  input.mutable_protein()->set_scores(protein.scores.data(), protein.scores.size());
}

inline v1::Input ToInput(const Protein& protein) {
  v1::Input input;
  SetProtein(protein, input);
  return input;
}

inline v1::Status ToApiStatus(const absl::Status& status) {
  if (status.ok()) return v1::STATUS_OK;
  return absl::IsOutOfRange(status) ? v1::STATUS_SKIPPED : v1::STATUS_ERROR;
}

// `Result` below is v1::Result or v1::FeatureResult.

template <class Result>
void AddMessage(std::string_view message, Result& result) {
  if (message.empty()) return;
  absl::StrAppend(result.mutable_message(), result.message().empty() ? "" : "; ", message);
}

template <class Result>
void AddCautions(const std::vector<Caution>& cautions, Result& result) {
  for (const Caution& caution : cautions) {
    result.add_flags(caution.flag);
    AddMessage(caution.message, result);
  }
}

template <class Result>
void SetStatus(const absl::Status& status, Result& result) {
  result.set_status(ToApiStatus(status));
  AddMessage(status.message(), result);
}

// Sets everything that is known of a protein before it is answered, but for its id.
template <class Result>
void DescribeRecord(const Record& record, Result& result) {
  result.set_record_index(record.index);
  result.set_last_record(record.last);
  result.set_length(record.protein.length());
  SetStatus(record.status, result);
  AddCautions(record.protein.cautions, result);
}

}  // namespace bilayer
