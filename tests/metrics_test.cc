#include "core/evaluation/metrics.h"

#include <gtest/gtest.h>

#include <cmath>

namespace bilayer {
namespace {

ConfusionMatrix FromCounts(const std::vector<std::vector<int>>& counts) {
  ConfusionMatrix matrix(static_cast<int>(counts.size()));
  for (int truth = 0; truth < matrix.classes(); ++truth) {
    for (int called = 0; called < matrix.classes(); ++called) {
      for (int i = 0; i < counts[truth][called]; ++i) matrix.Add(truth, called);
    }
  }
  return matrix;
}

TEST(Metrics, MatchAWorkedExample) {
  const ConfusionMatrix matrix = FromCounts({{5, 1, 0}, {2, 3, 1}, {0, 0, 4}});
  const ClassMetrics first = matrix.ForClass(0);
  EXPECT_DOUBLE_EQ(first.sensitivity, 5.0 / 6);
  EXPECT_DOUBLE_EQ(first.specificity, 8.0 / 10);
  EXPECT_DOUBLE_EQ(first.precision, 5.0 / 7);
  EXPECT_DOUBLE_EQ(first.accuracy, 13.0 / 16);
  EXPECT_DOUBLE_EQ(first.mcc, 38 / std::sqrt(7 * 6 * 10 * 9));
  EXPECT_DOUBLE_EQ(matrix.Accuracy(), 0.75);
  EXPECT_DOUBLE_EQ(matrix.MacroF1(), (10.0 / 13 + 6.0 / 10 + 8.0 / 9) / 3);
  EXPECT_NEAR(matrix.Mcc(), (12 * 16 - 86) / std::sqrt((256 - 90) * (256 - 88)), 1e-12);
}

TEST(Metrics, MacroF1LeavesOutAbsentClasses) {
  EXPECT_EQ(FromCounts({{2, 0, 0}, {0, 3, 0}, {0, 0, 0}}).MacroF1(), 1);
}

TEST(Metrics, OneClassAloneHasNoCorrelation) { EXPECT_EQ(FromCounts({{4, 0}, {0, 0}}).Mcc(), 0); }

TEST(Calibration, GapsCancelOnlyWithinABin) {
  Calibration calibration;
  for (const bool right : {true, true, true, false}) calibration.Add(0.75, right);
  EXPECT_EQ(calibration.ExpectedError(), 0);
  calibration.Add(1, false);
  calibration.Add(0.5, true);
  EXPECT_DOUBLE_EQ(calibration.ExpectedError(), 1.5 / 6);
}

TEST(WilsonInterval, MatchesAWorkedExample) {
  const auto [low, high] = WilsonInterval(0.8, 10);
  EXPECT_NEAR(low, 0.4902, 1e-4);
  EXPECT_NEAR(high, 0.9433, 1e-4);
}

}  // namespace
}  // namespace bilayer
