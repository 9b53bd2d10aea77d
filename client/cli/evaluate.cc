// bilayer evaluate: scores a model on labelled proteins.

#include <map>

#include "absl/status/status_macros.h"
#include "absl/strings/str_join.h"
#include "client/cli/commands.h"
#include "client/cli/scorecard.h"
#include "client/cli/session.h"
#include "core/io/labelled_proteins.h"

namespace bilayer {
namespace {

// Leaves out proteins whose label the model could never give.
void DropUnknownLabels(const v1::ModelInfo& model, const Scorecard& scorecard,
                       LabelledProteins& set) {
  std::erase_if(set.proteins, [&](const LabelledProtein& one) {
    if (scorecard.Knows(one.label)) return false;
    set.left_out.push_back(absl::InvalidArgumentError(
        absl::StrCat(one.id, ": the label '", one.label, "' is not one of ",
                     absl::StrJoin(model.classes(), ", "))));
    return true;
  });
}

}  // namespace

ExitStatus RunEvaluate(const CommandOptions& options) {
  absl::StatusOr<LabelledProteins> set =
      ReadLabelledProteins(options.labels, options.fasta, Prefer::kSequence);
  if (!set.ok()) return NothingRan(set.status());
  const absl::StatusOr<Session> session = OpenSession(options);
  if (!session.ok()) return NothingRan(session.status());
  const v1::ModelInfo& model = session->client->model();
  Scorecard scorecard(model);
  DropUnknownLabels(model, scorecard, *set);

  constexpr int kMostTold = 20;
  int not_scored = 0;
  const auto leave_out = [&](std::string_view cause) {
    if (++not_scored <= kMostTold) Tell(absl::StrCat("not scored: ", cause));
  };
  for (const absl::Status& cause : set->left_out) leave_out(cause.message());

  Tally tally;
  std::map<std::string, int> flags;
  auto unsent = set->proteins.begin(), unanswered = unsent;
  absl::Status status = session->client->PredictAll(
      options.predict,
      [&]() -> std::optional<Record> {
        if (unsent == set->proteins.end()) return std::nullopt;
        LabelledProtein& one = *unsent++;
        return Record{.id = one.id, .protein = std::move(one.protein)};
      },
      [&](const v1::Result& result) {
        tally.Add(result.status());
        for (const std::string& flag : result.flags()) ++flags[flag];
        if (result.status() != v1::STATUS_OK) {
          leave_out(absl::StrCat(result.id(), ": ", result.message()));
        } else if (!scorecard.Add(unanswered->label, result)) {
          leave_out(absl::StrCat(result.id(), ": it has no type, and no gate ran"));
        }
        ++unanswered;
        return absl::OkStatus();
      });
  for (const auto& [flag, count] : flags)
    Tell(absl::StrCat("flagged ", flag, ": ", count, " proteins"));
  if (status.ok() && scorecard.empty())
    return NothingRan(absl::NotFoundError("no protein could be scored"));
  if (status.ok()) status = scorecard.Write(stdout, options.format, not_scored);
  if (!status.ok()) return tally.Stopped(status, std::ssize(set->proteins));
  for (const absl::Status& cause : set->left_out) tally.Add(cause);
  return tally.Finished(options.strict);
}

}  // namespace bilayer
