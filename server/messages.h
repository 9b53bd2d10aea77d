// Converts between the API's messages and the core's types.

#pragma once

#include <string>

#include "core/models/model.h"
#include "proto/api.h"

namespace bilayer {

PredictOptions FromMessage(const v1::PredictOptions& message);
// The record's status says whether the protein can be answered.
Record FromMessage(const v1::Protein& message);
v1::ModelInfo ToMessage(const ModelInfo& info);

// A result with everything but the prediction.
v1::Result StartResult(const std::string& tag, const Record& record, const ModelInfo& info);
void AddPrediction(const Prediction& prediction, const ModelInfo& info, v1::Result& result);

v1::FeatureResult ExtractFeatures(const std::string& tag, const Record& record);
void AddFeatureNames(v1::ExtractFeaturesResponse& response);

}  // namespace bilayer
