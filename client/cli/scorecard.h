// The tables that `bilayer evaluate` prints.

#pragma once

#include <string>
#include <vector>

#include "client/cli/json.h"
#include "client/cli/table_writer.h"
#include "core/evaluation/metrics.h"
#include "proto/api.h"

namespace bilayer {

// Scores up to three things: `type` among membrane proteins, the gated `prediction`, and the `gate`
// alone. With a gate, a label may also be "non-membrane", or "membrane" for one of unknown type.
class Scorecard {
 public:
  explicit Scorecard(const v1::ModelInfo& model);

  bool Knows(const std::string& label) const;
  // `label` is known, and `result` is OK. False if the result says nothing about this label.
  bool Add(const std::string& label, const v1::Result& result);
  bool empty() const;

  // Writes the summary, each class's metrics and the confusion matrices.
  absl::Status Write(OutputFile& out, Format format, int not_scored) const;
  // Each score's summary, confusion matrix and calibration, for the report.
  Json ToJson(int not_scored) const;

 private:
  struct Score {
    Score(std::string score_name, std::vector<std::string> class_names);
    // False unless both are among the classes.
    bool Add(std::string_view truth, std::string_view called, double confidence);

    std::string name;
    std::vector<std::string> classes;
    ConfusionMatrix matrix;
    Calibration calibration;
  };

  // The scores that some protein counts in.
  std::vector<const Score*> Used() const;

  bool has_gate_;
  Score type_, prediction_, gate_;
};

}  // namespace bilayer
