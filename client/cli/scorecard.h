// The tables that `bilayer evaluate` prints.

#pragma once

#include <cstdio>
#include <string>
#include <vector>

#include "client/cli/table_writer.h"
#include "core/evaluation/metrics.h"
#include "proto/api.h"

namespace bilayer {

class Scorecard {
 public:
  explicit Scorecard(const v1::ModelInfo& model);

  // `label` is one of the model's classes, and `result` is OK.
  void Add(const std::string& label, const v1::Result& result);
  bool empty() const { return types_.total() == 0; }

  // Writes the summary, each class's metrics and the confusion matrix.
  absl::Status Write(std::FILE* out, Format format, int not_scored) const;

 private:
  int IndexOf(const std::string& name) const;

  std::vector<std::string> classes_;
  ConfusionMatrix types_;
};

}  // namespace bilayer
