// How a run of `bilayer` went, and the exit status that says so.

#pragma once

#include <cstdint>
#include <string_view>

#include "absl/status/status.h"
#include "proto/api.h"

namespace bilayer {

enum class ExitStatus : uint8_t { kOk = 0, kSomeErrors = 1, kNothingRan = 2, kEndedEarly = 3 };

// Writes a line to standard error, with control characters escaped.
void Tell(std::string_view message);
// Tells the user why nothing could run.
ExitStatus NothingRan(const absl::Status& cause);

// Counts a run's proteins by what became of them.
class Tally {
 public:
  void Add(v1::Status status);
  void Add(const absl::Status& status) { Add(ToApiStatus(status)); }

  // For a run that reached its end. Tells the user of any errors and skipped proteins.
  ExitStatus Finished(bool strict) const;
  // For a run of `total` proteins that `cause` stopped.
  ExitStatus Stopped(const absl::Status& cause, int64_t total) const;

 private:
  int64_t total_ = 0;
  int64_t skipped_ = 0;
  int64_t errors_ = 0;
};

}  // namespace bilayer
