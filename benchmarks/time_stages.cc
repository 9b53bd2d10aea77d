// Times the stages of a prediction, with no server.
//
//   time_stages describe PATH...      The seconds for every core to describe all the PSSMs at once
//   time_stages each LABELS PATH...   A table of each stage's time a protein, on one core. LABELS
//                                     lists the PSSMs that the shipped DRHGNN was trained on

#include <algorithm>
#include <functional>
#include <iostream>
#include <map>
#include <thread>

#include "absl/status/status_macros.h"
#include "absl/strings/str_format.h"
#include "absl/time/clock.h"
#include "core/features/scaler.h"
#include "core/hypergraph/neighbour_index.h"
#include "core/io/labelled_proteins.h"
#include "core/io/machine.h"
#include "core/io/paths.h"
#include "core/io/record_reader.h"
#include "core/models/model.h"

namespace bilayer {
namespace {

constexpr int kRounds = 5;
constexpr size_t kBatch = 32;

template <class Work>
absl::Duration Time(Work work) {
  const absl::Time start = absl::Now();
  work();
  return absl::Now() - start;
}

absl::StatusOr<std::vector<Protein>> ReadProfiles(const std::vector<std::string>& files) {
  std::vector<Protein> proteins;
  MultiFileReader reader(files);
  while (std::optional<Record> record = reader.Next()) {
    ABSL_RETURN_IF_ERROR(record->status);
    if (record->protein.scores.empty()) return absl::InvalidArgumentError("expected only PSSMs");
    proteins.push_back(std::move(record->protein));
  }
  if (proteins.empty()) return absl::NotFoundError("found no PSSM");
  return proteins;
}

// Like the peer, and like a server, it keeps no features.
void DescribeAll(std::span<const Protein> proteins) {
  for (const Protein& protein : proteins) Describe(protein.scores);
}

absl::Duration DescribeOnEveryCore(std::span<const Protein> proteins) {
  return Time([&, cores = AvailableCpus()] {
    std::vector<std::jthread> threads;
    threads.reserve(cores);
    for (int i = 0; i < cores; ++i) threads.emplace_back(DescribeAll, proteins);
  });
}

// The shipped model's search, which a Model does not time apart.
class Neighbours {
 public:
  Neighbours(const LabelledProteins& training, std::span<const Protein> proteins) {
    std::vector<Features> features;
    for (const LabelledProtein& one : training.proteins)
      features.push_back(Describe(one.protein.scores));
    const Scaler scaler = Scaler::Fit(features);
    std::vector<Codes> references(features.size());
    std::ranges::transform(features, references.begin(), std::bind_front(&Scaler::Encode, &scaler));
    for (const Protein& protein : proteins)
      queries_.push_back(scaler.Encode(Describe(protein.scores)));
    index_ = std::make_unique<NeighbourIndex>(
        references, std::vector(kDescriptors.begin(), kDescriptors.end()), Search::kScreened);
    // A reference is the first of its own neighbours.
    const std::vector<Placement> own = index_->Place(references, kK + 1, {});
    for (size_t d = 1; d <= kDescriptors.size(); ++d) {
      for (const Placement& placement : own)
        radii_.push_back(placement.nearest[d * (kK + 1) - 1].distance);
    }
  }

  void Find() const {
    for (size_t first = 0; first < queries_.size(); first += kBatch)
      index_->Place(std::span(queries_).subspan(first, std::min(kBatch, queries_.size() - first)),
                    kK, radii_);
  }

 private:
  static constexpr int kK = 8;

  std::vector<Codes> queries_;
  std::unique_ptr<NeighbourIndex> index_;
  std::vector<int32_t> radii_;
};

absl::Status PrintStages(const std::string& labels, const std::vector<std::string>& files,
                         std::span<const Protein> proteins) {
  SetTorchThreads(1);
  ABSL_ASSIGN_OR_RETURN(
      const auto model,
      Model::Load(ProgramFolder() / "../share/bilayer/default.safetensors", "cpu"));
  const PredictOptions options;
  std::vector<Query> queries;
  for (const Protein& protein : proteins) queries.push_back({&protein, &options});

  ABSL_ASSIGN_OR_RETURN(const LabelledProteins training, ReadLabelledProteins({labels}));
  const Neighbours neighbours(training, proteins);

  std::map<std::string, std::array<absl::Duration, kRounds>> stages;
  for (int round = 0; round < kRounds; ++round) {
    stages["parse"][round] = Time([&] { MultiFileReader(files).CountAll(); });
    stages["descriptors"][round] = Time([&] { DescribeAll(proteins); });
    stages["neighbours"][round] = Time([&] { neighbours.Find(); });
    const MemberTimer timer = [&](std::string_view member, absl::Duration time) {
      stages["member " + std::string(member)][round] += time;
    };
    for (size_t first = 0; first < queries.size(); first += kBatch) {
      const auto batch =
          std::span(queries).subspan(first, std::min(kBatch, queries.size() - first));
      ABSL_RETURN_IF_ERROR(model->Predict(batch, timer).status());
    }
  }
  std::cout << "| Stage | Microseconds a protein, on one core |\n|---|---|\n";
  for (auto& [name, times] : stages) {
    std::ranges::sort(times);
    const auto each = [&](absl::Duration time) {
      return absl::ToDoubleMicroseconds(time / std::ssize(proteins));
    };
    std::cout << absl::StrFormat("| %s | %.1f (%.1f to %.1f) |\n", name, each(times[kRounds / 2]),
                                 each(times.front()), each(times.back()));
  }
  return absl::OkStatus();
}

absl::Status Run(std::span<const std::string> arguments) {
  if (arguments.size() < 2 || (arguments[0] != "describe" && arguments[0] != "each"))
    return absl::InvalidArgumentError("expected describe or each LABELS, then PATH...");
  const bool each = arguments[0] == "each";
  const std::vector<std::string> files = ListFiles(arguments.subspan(each ? 2 : 1));
  ABSL_ASSIGN_OR_RETURN(const std::vector<Protein> proteins, ReadProfiles(files));
  if (each) return PrintStages(arguments[1], files, proteins);
  std::cout << absl::ToDoubleSeconds(DescribeOnEveryCore(proteins)) << '\n';
  return absl::OkStatus();
}

}  // namespace
}  // namespace bilayer

int main(int argc, char** argv) {
  const absl::Status status = bilayer::Run(std::vector<std::string>(argv + 1, argv + argc));
  if (!status.ok()) std::cerr << "time_stages: " << status.message() << '\n';
  return status.ok() ? 0 : 2;
}
