// bilayer-train: trains a model and writes its file.

#include <CLI/CLI.hpp>
#include <iostream>

#include "core/io/machine.h"
#include "core/training/fit.h"

namespace bilayer {
namespace {

int Main(int argc, char** argv) {
  FitOptions options{.threads = AvailableCpus()};
  CLI::App app("Trains Bilayer models.", "bilayer-train");
  app.set_version_flag("--version", BILAYER_VERSION);
  app.require_subcommand(1);
  CLI::App& fit = *app.add_subcommand("fit", "Train a model. Run it again to resume after a stop.");
  fit.add_option("--arch", options.architecture, "The architecture")
      ->required()
      ->check(CLI::IsMember(Architectures()));
  fit.add_option("--labels", options.labels,
                 "A table with the columns id, label and pssm, or a folder of class folders")
      ->required();
  fit.add_option("--fasta", options.fasta, "Sequences of the proteins that have no PSSM");
  fit.add_option("--gate-labels", options.gate_labels,
                 "Train the membrane gate on tables of membrane and non-membrane proteins");
  fit.add_option("--out", options.out, "The model file to write")->required();
  fit.add_option("--epochs", options.epochs,
                 "Train every member this long (default: each one's own choice)")
      ->check(CLI::Range(1, 1'000'000));
  fit.add_option("--seed", options.seed, "Seeds the split, the weights and the batches")
      ->capture_default_str();
  fit.add_option("--device", options.device, "auto, cpu, cuda or cuda:N")->capture_default_str();
  fit.add_option("--threads", options.threads, "CPU threads (default: one a CPU)")
      ->check(CLI::Range(1, 1024));
  fit.add_option("--checkpoint-seconds", options.checkpoint_seconds, "Time between checkpoints")
      ->check(CLI::NonNegativeNumber)
      ->capture_default_str();
  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? 0 : 2;
  }

  KeepFreedMemory(1 << 30);
  const absl::Status status =
      Fit(options, [](std::string_view line) { std::cerr << line << '\n'; });
  if (status.ok()) return 0;
  std::cerr << "bilayer-train: " << status.message() << '\n';
  return 2;
}

}  // namespace
}  // namespace bilayer

int main(int argc, char** argv) { return bilayer::Main(argc, argv); }
