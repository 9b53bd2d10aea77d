// Converts between the API's messages and the core's types.

#pragma once

#include <string>

#include "core/models/model.h"
#include "proto/api.h"

namespace bilayer {

PredictOptions FromMessage(const v1::PredictOptions& message);
// The record's status says whether the protein can be answered.
Record ToRecord(Protein raw);
v1::ModelInfo ToMessage(const ModelInfo& info);

// Sets everything but the prediction.
void StartResult(const std::string& tag, const Record& record, const ModelInfo& info,
                 v1::Result& result);
void AddPrediction(const Prediction& prediction, const ModelInfo& info, v1::Result& result);

void ExtractFeatures(const std::string& tag, const Record& record, v1::FeatureResult& result);
void AddFeatureNames(v1::ExtractFeaturesResponse& response);

}  // namespace bilayer
