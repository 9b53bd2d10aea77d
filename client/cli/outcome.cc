#include "client/cli/outcome.h"

#include <iostream>

#include "absl/strings/ascii.h"
#include "absl/strings/escaping.h"

namespace bilayer {

void Tell(std::string_view message) {
  std::string line = "bilayer: ";
  for (const char c : message)
    line += absl::ascii_iscntrl(c) ? absl::CHexEscape({&c, 1}) : std::string(1, c);
  std::cerr << line + "\n";
}

ExitStatus NothingRan(const absl::Status& cause) {
  Tell(cause.message());
  return ExitStatus::kNothingRan;
}

void Tally::Add(v1::Status status) {
  ++total_;
  if (status == v1::STATUS_SKIPPED) ++skipped_;
  if (status == v1::STATUS_ERROR) ++errors_;
}

ExitStatus Tally::Finished(bool strict) const {
  if (errors_ + skipped_ > 0) {
    Tell(absl::StrCat(total_ - errors_ - skipped_, " answered, ", skipped_, " skipped, ", errors_,
                      " in error"));
  }
  return errors_ > 0 || (strict && skipped_ > 0) ? ExitStatus::kSomeErrors : ExitStatus::kOk;
}

ExitStatus Tally::Stopped(const absl::Status& cause, int64_t total) const {
  if (total_ == 0 && absl::IsInvalidArgument(cause)) return NothingRan(cause);
  Tell(absl::StrCat("the run ended early, and ", total - total_, " of ", total,
                    " proteins went unanswered: ", cause.message()));
  return ExitStatus::kEndedEarly;
}

}  // namespace bilayer
