// Matchers for Status and StatusOr. The packaged Abseil is built without its own.

#pragma once

#include <gmock/gmock.h>

#include <string>

#include "absl/status/statusor.h"

namespace bilayer {

inline absl::Status StatusOf(const absl::Status& status) { return status; }
template <class T>
absl::Status StatusOf(const absl::StatusOr<T>& value) {
  return value.status();
}

MATCHER(IsOk, "") { return StatusOf(arg).ok(); }
MATCHER_P(IsOkAndHolds, value, "") {
  return arg.ok() && testing::ExplainMatchResult(value, *arg, result_listener);
}
MATCHER_P(StatusIs, code, "") { return StatusOf(arg).code() == code; }
MATCHER_P2(StatusIs, code, message, "") {
  return !StatusOf(arg).ok() && testing::Value(StatusOf(arg).code(), code) &&
         testing::Value(std::string(StatusOf(arg).message()), message);
}

}  // namespace bilayer
