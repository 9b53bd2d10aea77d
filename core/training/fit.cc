#include "core/training/fit.h"

#include <algorithm>
#include <filesystem>

#include "absl/status/status_macros.h"
#include "absl/strings/str_cat.h"
#include "core/io/atomic_file.h"
#include "core/models/model_file.h"
#include "core/training/fit_drhgnn.h"

namespace bilayer {
namespace {

nlohmann::json DescribeTraining(const FitOptions& options, const Dataset& dataset) {
  std::map<std::string, int> counts;
  for (const Example& example : dataset.examples) ++counts[dataset.classes[example.type]];
  return {
      {"proteins", counts}, {"data_fingerprint", dataset.Fingerprint()}, {"seed", options.seed}};
}

}  // namespace

std::vector<std::string> Architectures() { return {"drhgnn"}; }

absl::Status Fit(const FitOptions& options, const Report& report) {
  if (std::ranges::count(Architectures(), options.architecture) == 0) {
    return absl::InvalidArgumentError(
        absl::StrCat("unknown architecture '", options.architecture, "'"));
  }
  ABSL_RETURN_IF_ERROR(CheckWritable(options.out));
  ABSL_ASSIGN_OR_RETURN(const at::Device device, ChooseDevice(options.device));
  ABSL_ASSIGN_OR_RETURN(LabelledProteins set, ReadLabelledProteins(options.labels));
  ABSL_ASSIGN_OR_RETURN(const Dataset dataset, MakeDataset(std::move(set), report));
  report(absl::StrCat("training ", options.architecture, " on ", dataset.examples.size(),
                      " proteins of ", dataset.classes.size(), " classes, on ", device.str()));
  SetTorchThreads(options.threads);

  return Guarded(absl::StatusCode::kInternal, [&]() -> absl::Status {
    const FitContext context{
        .device = device,
        .seed = options.seed,
        .report = report,
        .checkpoints = options.out + ".checkpoints",
        .fingerprint = absl::StrCat(dataset.Fingerprint(), " ", options.architecture, " ",
                                    options.epochs, " ", options.seed),
        .checkpoint_seconds = options.checkpoint_seconds};
    const StoredMember member = FitDrhgnn(
        "drhgnn", dataset.All(), static_cast<int>(dataset.classes.size()), options.epochs, context);
    ModelFile file{.metadata = {{"architecture", options.architecture},
                                {"classes", dataset.classes},
                                {"members", {{"drhgnn", member.settings}}},
                                {"training", DescribeTraining(options, dataset)}}};
    AddGroup(member.tensors, "drhgnn", file.tensors);
    ABSL_RETURN_IF_ERROR(WriteModelFile(options.out, file));
    std::filesystem::remove_all(context.checkpoints);
    report(absl::StrCat("wrote ", options.out, ", checksum ", file.checksum));
    return absl::OkStatus();
  });
}

}  // namespace bilayer
