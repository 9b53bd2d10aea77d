// bilayer-train: trains a model and writes its file, or sweeps a setting.

#include <CLI/CLI.hpp>
#include <cmath>
#include <iostream>

#include "core/io/machine.h"
#include "core/training/fit.h"
#include "core/training/sweep.h"

namespace bilayer {
namespace {

// The groups of options that suit only one family of members.
constexpr std::array<std::pair<std::string_view, Family>, 3> kGroups{
    {{"Hypergraph networks", Family::kHypergraph},
     {"bilstm", Family::kBiLstm},
     {"capsnet", Family::kCapsules}}};

// CLI::Range lets NaN through.
CLI::Validator Between(double least, double most) {
  return CLI::Range(least, most) &
         CLI::Validator(
             [](const std::string& text) {
               return std::isnan(std::strtod(text.c_str(), nullptr)) ? "expected a number" : "";
             },
             "");
}

void Tell(std::string_view line) { std::cerr << line << '\n'; }

// `Options` is FitOptions or SweepOptions.
template <class Options>
void AddSharedOptions(CLI::App& command, Options& options) {
  Recipe& recipe = options.recipe;
  command
      .add_option("--labels", options.labels,
                  "A table with the columns id, label and pssm, or a folder of class folders")
      ->required();
  command.add_option("--epochs", recipe.epochs, "Train every member this long")
      ->check(CLI::Range(1, 1'000'000))
      ->default_str(recipe.epochs > 0 ? std::to_string(recipe.epochs) : "its own");
  command.add_option("--rate", recipe.rate, "Every member's learning rate")
      ->check(Between(1e-8, 1.0))
      ->default_str("its own");
  command.add_option("--device", options.device, "auto, cpu, cuda or cuda:N")
      ->capture_default_str();
  command.add_option("--threads", options.threads, "CPU threads (default: one a CPU)")
      ->check(CLI::Range(1, 1024));

  const auto add = [&](const char* name, auto& value, const char* help) {
    return command.add_option(name, value, help)
        ->group(std::string(kGroups[0].first))
        ->capture_default_str();
  };
  HgnnShape& shape = recipe.hypergraph;
  add("--k", shape.k, "Neighbours in a hyperedge")->check(CLI::Range(1, kMostLayersOrK));
  add("--layers", shape.layers, "The depth")
      ->check(CLI::Range(2, kMostLayersOrK))
      ->default_str("4, or 2 with no initial residual");
  add("--alpha", shape.alpha, "The initial residual's share")->check(Between(0.0, 1.0));
  add("--lambda", shape.lambda, "Layer l keeps 1 - ln(lambda / l + 1) of the identity")
      ->check(Between(0.0, 100.0));
  std::vector<std::string> names;
  names.reserve(kDescriptors.size());
  for (const Descriptor& descriptor : kDescriptors) names.emplace_back(descriptor.name);
  add("--descriptors", shape.descriptors, "The descriptors to use")
      ->delimiter(',')
      ->transform(CLI::IsMember(names, CLI::ignore_case))
      ->default_str("all");
}

CLI::App& AddFit(CLI::App& app, FitOptions& options) {
  CLI::App& fit = *app.add_subcommand("fit", "Train a model. Run it again to resume after a stop.");
  fit.footer("Example:\n  bilayer-train fit --arch fused --labels mine.tsv --out mine.safetensors");
  fit.add_option("--arch", options.architecture, "The architecture")
      ->required()
      ->check(CLI::IsMember(Architectures()));
  AddSharedOptions(fit, options);
  fit.add_option("--fasta", options.fasta, "Sequences of the proteins that have no PSSM");
  fit.add_option("--gate-labels", options.gate_labels,
                 "Train the membrane gate on tables of membrane and non-membrane proteins");
  fit.add_option("--out", options.out, "The model file to write")->required();
  fit.add_option("--seed", options.seed, "Seeds the split, the weights and the batches")
      ->capture_default_str();
  fit.add_option("--checkpoint-seconds", options.checkpoint_seconds, "Time between checkpoints")
      ->check(CLI::NonNegativeNumber)
      ->capture_default_str();

  Recipe& recipe = options.recipe;
  fit.add_option("--aaindex", options.aaindex, "Your copy of AAindex1, to embed amino acids by")
      ->group("bilstm");
  fit.add_option("--encoding", recipe.encoding,
                 "Of amino acids (default: aaindex if given, or else one-hot)")
      ->check(CLI::IsMember(std::vector<std::string>{std::string(kAaindexEncoding),
                                                     std::string(kOneHotEncoding),
                                                     std::string(kRandomEncoding)}))
      ->group("bilstm");
  fit.add_option("--embedding-size", recipe.embedding_size, "For the aaindex and random encodings")
      ->check(CLI::Range(1, 64))
      ->capture_default_str()
      ->group("bilstm");
  fit.add_flag("--narrow", recipe.narrow, "Half the paper's filters, and a quarter of its cost")
      ->group("capsnet");
  return fit;
}

void AddSweep(CLI::App& app, SweepOptions& options) {
  CLI::App& sweep = *app.add_subcommand(
      "sweep", "Score hypergraph networks over a range of one setting. Run it again to resume.");
  sweep.footer(
      "Example:\n  bilayer-train sweep --arch hgnn,drhgnn --vary layers --labels mine.tsv --out "
      "depth");
  std::vector<std::string> architectures;
  for (const MemberKind& kind : kMemberKinds) {
    if (kind.family == Family::kHypergraph) architectures.emplace_back(kind.name);
  }
  sweep.add_option("--arch", options.architectures, "A curve for each")
      ->delimiter(',')
      ->check(CLI::IsMember(architectures))
      ->capture_default_str();
  sweep
      .add_option("--vary", options.vary, "K, the depth, or the share of all proteins to train on")
      ->required()
      ->check(CLI::IsMember({"k", "layers", "ratio"}));
  sweep.add_option("--values", options.values, "Its values (default: the paper's)")->delimiter(',');
  AddSharedOptions(sweep, options);
  sweep.add_option("--test-labels", options.test_labels,
                   "Score on these (default: on a fifth of --labels, held out)");
  std::vector<std::string> protocols;
  protocols.reserve(kProtocolNames.size());
  for (const ProtocolName& name : kProtocolNames) protocols.emplace_back(name.option);
  const auto choose = [&options, protocols](const std::vector<std::string>& names) {
    options.protocols.clear();
    for (size_t i = 0; i < protocols.size(); ++i) {
      if (std::ranges::count(names, protocols[i]) > 0)
        options.protocols.push_back(static_cast<Protocol>(i));
    }
  };
  sweep
      .add_option_function<std::vector<std::string>>("--protocol", choose,
                                                     "How to score (default: served)")
      ->delimiter(',')
      ->check(CLI::IsMember(protocols));
  sweep.add_option("--seeds", options.seeds, "Runs for each point, with seeds from 0")
      ->check(CLI::Range(1, 1000))
      ->capture_default_str();
  sweep.add_option("--out", options.out, "The folder for the tables and the plot")->required();
}

absl::Status RunFit(const CLI::App& command, FitOptions options) {
  const std::vector<MemberKind> members = MembersOf(options.architecture);
  for (const auto& [group, family] : kGroups) {
    if (std::ranges::count(members, family, &MemberKind::family) > 0) continue;
    for (const CLI::Option* option : command.parse_order()) {
      if (option->get_group() == group)
        Tell("warning: " + options.architecture + " has no use for " + option->get_name());
    }
  }
  if (command.count("--encoding") == 0 && !options.aaindex.empty())
    options.recipe.encoding = kAaindexEncoding;
  const auto unused = [&](const char* option, bool when) {
    if (when && command.count(option) > 0)
      Tell("warning: " + options.architecture + " has no use here for " + option);
  };
  unused("--embedding-size", options.recipe.encoding == kOneHotEncoding);
  unused("--alpha",
         options.architecture == kHgnn.name || options.architecture == kHgnnIdentity.name);
  unused("--lambda",
         options.architecture == kHgnn.name || options.architecture == kHgnnResidual.name);
  if (std::ranges::count(members, Family::kBiLstm, &MemberKind::family) > 0)
    Tell("bilstm encodes amino acids by " + options.recipe.encoding);
  return Fit(options, Tell);
}

int Main(int argc, char** argv) {
  FitOptions fit{.threads = AvailableCpus()};
  SweepOptions sweep{.threads = AvailableCpus()};
  CLI::App app("Trains Bilayer models.", "bilayer-train");
  app.set_version_flag("--version", BILAYER_VERSION);
  app.require_subcommand(1);
  const CLI::App& fit_command = AddFit(app, fit);
  AddSweep(app, sweep);
  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? 0 : 2;
  }

  const absl::Status status = fit_command.parsed() ? RunFit(fit_command, fit) : Sweep(sweep, Tell);
  if (status.ok()) return 0;
  std::cerr << "bilayer-train: " << status.message() << '\n';
  return 2;
}

}  // namespace
}  // namespace bilayer

int main(int argc, char** argv) { return bilayer::Main(argc, argv); }
