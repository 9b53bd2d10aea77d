#include "client/cli/outcome.h"

#include "absl/strings/str_cat.h"

namespace bilayer {

ExitStatus NothingRan(const absl::Status& cause) {
  Tell(cause.message());
  return ExitStatus::kNothingRan;
}

ExitStatus EndRun(absl::Status status, const Tally& tally, bool strict, Input& input,
                  OutputFile& results) {
  if (status.ok()) status = results.Commit();
  if (status.ok()) {
    tally.SumUp();
    return tally.errors() > 0 || (strict && tally.skipped() > 0) ? ExitStatus::kSomeErrors
                                                                 : ExitStatus::kOk;
  }
  const int64_t written = tally.total() - results.lost_rows();
  if (written == 0 && absl::IsInvalidArgument(status)) return NothingRan(status);

  constexpr absl::Duration kPatience = absl::Seconds(2);  // The input may have no end.
  const RecordCount count = input.CountRest();
  const std::string_view at_least = count.Complete(kPatience) ? "" : "at least ";
  const int64_t total = count.so_far();
  const int64_t delivered = results.withheld() ? 0 : written;
  Tell(absl::StrCat("the run ended early, and ", at_least, total - delivered, " of ", total,
                    " proteins went unanswered: ", status.message()));
  if (results.withheld()) Tell(absl::StrCat("nothing was written to ", results.name()));
  return ExitStatus::kEndedEarly;
}

}  // namespace bilayer
