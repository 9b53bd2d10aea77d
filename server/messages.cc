#include "server/messages.h"

#include <utf8_validity.h>

#include "absl/strings/ascii.h"
#include "absl/strings/escaping.h"
#include "core/features/descriptors.h"
#include "core/io/sequence.h"

namespace bilayer {
namespace {

template <class Result>
void Start(const std::string& tag, const Record& record, Result& result) {
  result.set_tag(tag);
  // Protobuf refuses a whole message for one string that is not UTF-8.
  result.set_id(utf8_range::IsStructurallyValid(record.id) ? record.id
                                                           : absl::CHexEscape(record.id));
  DescribeRecord(record, result);
}

}  // namespace

PredictOptions FromMessage(const v1::PredictOptions& message) {
  PredictOptions options{.member = message.member(),
                         .assume_membrane = message.assume_membrane(),
                         .with_nearest = message.with_nearest()};
  if (message.has_gate_threshold()) options.gate_threshold = message.gate_threshold();
  return options;
}

Record ToRecord(Protein raw) {
  Record record;
  if (raw.scores.empty()) {
    SequenceBuilder sequence;
    record.status = sequence.Append(raw.residues);
    if (record.status.ok()) record.protein = std::move(sequence).Finish();
  } else {
    absl::AsciiStrToUpper(&raw.residues);
    record.protein = std::move(raw);
  }
  record.status.Update(CheckProtein(record.protein));
  return record;
}

v1::ModelInfo ToMessage(const ModelInfo& info) {
  v1::ModelInfo message;
  message.set_id(info.id);
  message.set_checksum(info.checksum);
  message.set_format_version(info.format_version);
  message.set_architecture(info.architecture);
  message.mutable_classes()->Add(info.classes.begin(), info.classes.end());
  message.mutable_members()->Add(info.members.begin(), info.members.end());
  message.set_has_gate(info.has_gate);
  message.set_training(info.training);
  message.set_device(info.device);
  message.set_server_version(kVersion);
  return message;
}

void StartResult(const std::string& tag, const Record& record, const ModelInfo& info,
                 v1::Result& result) {
  Start(tag, record, result);
  result.set_model_id(info.id);
}

void AddPrediction(const Prediction& prediction, const ModelInfo& info, v1::Result& result) {
  SetStatus(prediction.status, result);
  if (!prediction.status.ok()) return;
  result.set_type(info.classes[prediction.type]);
  result.set_prediction(prediction.is_membrane ? result.type() : kNonMembrane);
  result.set_confidence(prediction.confidence);
  if (prediction.p_membrane) result.set_p_membrane(*prediction.p_membrane);
  result.set_evidence(prediction.evidence == Evidence::kPssm ? v1::EVIDENCE_PSSM
                                                             : v1::EVIDENCE_SEQUENCE);
  AddCautions(prediction.cautions, result);
  for (size_t i = 0; i < info.classes.size(); ++i) {
    v1::ClassProbability& entry = *result.add_probabilities();
    entry.set_type(info.classes[i]);
    entry.set_probability(prediction.probabilities[i]);
  }
  for (const NearReference& near : prediction.nearest) {
    v1::Reference& reference = *result.add_nearest();
    reference.set_id(near.id);
    reference.set_type(info.classes[near.type]);
    for (const std::string_view name : near.descriptors) reference.add_descriptors(name);
  }
}

void ExtractFeatures(const std::string& tag, const Record& record, v1::FeatureResult& result) {
  Start(tag, record, result);
  if (!record.status.ok()) return;
  const absl::StatusOr<Features> values = DescribeProtein(record.protein);
  SetStatus(values.status(), result);
  if (values.ok()) result.mutable_values()->Add(values->begin(), values->end());
}

void AddFeatureNames(v1::ExtractFeaturesResponse& response) {
  for (std::string& name : FeatureNames()) response.add_names(std::move(name));
}

}  // namespace bilayer
