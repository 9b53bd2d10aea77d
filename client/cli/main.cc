// bilayer: the command line.

#include <CLI/CLI.hpp>
#include <csignal>
#include <map>

#include "absl/log/globals.h"
#include "absl/log/initialize.h"
#include "client/cli/commands.h"

namespace bilayer {
namespace {

void AddFormatOption(CLI::App& command, CommandOptions& options) {
  static const std::map<std::string, Format> kFormats = {
      {"tsv", Format::kTsv}, {"csv", Format::kCsv}, {"jsonl", Format::kJsonl}};
  command
      .add_option_function<std::string>(
          "--format", [&](const std::string& name) { options.format = kFormats.at(name); },
          "The output's format (default: tsv)")
      ->check(CLI::IsMember(kFormats));
}

void AddStrictOption(CLI::App& command, CommandOptions& options) {
  command.add_flag("--strict", options.strict, "Exit with 1 if a protein is skipped as too short");
}

void AddServerOptions(CLI::App& command, CommandOptions& options) {
  auto* server = command.add_option("--server", options.client.address,
                                    "HOST:PORT of a bilayer-server (default: start a private one)");
  server->check([](const std::string& address) { return address.empty() ? "it is empty" : ""; });
  TlsFiles& tls = options.client.tls_files;
  command.add_flag("--tls", options.client.tls, "Use TLS, with the system's authorities")
      ->needs(server);
  command.add_option("--tls-ca", tls.authority, "Use TLS, with this authority")->needs(server);
  command.add_option("--tls-cert", tls.certificate, "This client's certificate, for mutual TLS")
      ->needs(server);
  command.add_option("--tls-key", tls.key, "Its private key")->needs(server);
  command
      .add_option_function<double>(
          "--timeout", [&](double seconds) { options.client.timeout = absl::Seconds(seconds); },
          "Seconds to wait for an answer (default: 120)")
      ->check(CLI::Range(0.001, 86'400.0));
  PrivateServerOptions& own = options.private_server;
  command.add_option("--model", own.model, "The private server's model (default: the shipped one)")
      ->check(CLI::ExistingFile)
      ->excludes(server);
  command.add_option("--device", own.device, "The private server's device: cpu, cuda or auto")
      ->capture_default_str();
  command.add_option("--threads", own.threads, "The private server's threads (default: one a CPU)")
      ->check(CLI::Range(1, 1024));
  AddFormatOption(command, options);
}

void AddPredictOptions(CLI::App& command, CommandOptions& options) {
  AddServerOptions(command, options);
  command.add_option("--member", *options.predict.mutable_member(),
                     "Answer from one member of the model, such as drhgnn");
  command.add_flag_callback(
      "--assume-membrane", [&] { options.predict.set_assume_membrane(true); },
      "Take every protein to be a membrane protein");
  command
      .add_option_function<float>(
          "--gate-threshold", [&](float value) { options.predict.set_gate_threshold(value); },
          "Call a protein non-membrane when p_membrane is below this (default: 0.5)")
      ->check(CLI::Range(0.0, 1.0));
}

ExitStatus Main(int argc, char** argv) {
  CommandOptions options;
  ExitStatus status = ExitStatus::kOk;
  CLI::App app("Tells a membrane protein's type from its PSSM or sequence.", "bilayer");
  app.set_version_flag("--version", std::string(kVersion));
  app.require_subcommand(1);
  const auto add_command = [&](const char* name, const char* help, auto* run) -> CLI::App& {
    return *app.add_subcommand(name, help)->callback([&, run] { status = run(options); });
  };
  constexpr const char* kPathHelp = "Files, folders, or - for standard input";

  CLI::App& predict = add_command("predict", "Classify proteins", RunPredict);
  predict.add_option("PATH", options.paths, kPathHelp)->required();
  AddPredictOptions(predict, options);
  AddStrictOption(predict, options);

  CLI::App& features = add_command("features", "Print the 2,710 descriptors of PSSMs", RunFeatures);
  features.add_option("PATH", options.paths, kPathHelp)->required();
  AddFormatOption(features, options);
  AddStrictOption(features, options);

  CLI::App& evaluate = add_command("evaluate", "Score a model on labelled proteins", RunEvaluate);
  evaluate
      .add_option("--labels", options.labels,
                  "A table with the columns id, label and pssm, or a folder of class folders")
      ->required();
  evaluate.add_option("--fasta", options.fasta, "Score these sequences, and not the PSSMs");
  AddPredictOptions(evaluate, options);
  AddStrictOption(evaluate, options);

  CLI::App& bench =
      add_command("bench", "Load a server at a fixed rate, and print latencies", RunBench);
  bench.add_option("PATH", options.paths, "Proteins to send over and over")->required();
  bench.add_option("--rate", options.rate, "Calls a second")
      ->check(CLI::Range(0.01, 1e6))
      ->capture_default_str();
  bench.add_option("--seconds", options.seconds, "How long to send for")
      ->check(CLI::Range(0.01, 86'400.0))
      ->capture_default_str();
  bench.add_option("--batch", options.batch, "Proteins a call")
      ->check(CLI::Range(1, kMaxProteinsPerRequest))
      ->capture_default_str();
  AddPredictOptions(bench, options);

  AddServerOptions(add_command("info", "Describe the model", RunInfo), options);

  // A closed pipe is then a write error, and gets a true exit status.
  std::signal(SIGPIPE, SIG_IGN);
  // Whatever gRPC would log comes back in a status too.
  absl::InitializeLog();
  absl::SetStderrThreshold(absl::LogSeverityAtLeast::kFatal);
  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? ExitStatus::kOk : ExitStatus::kNothingRan;
  }
  return status;
}

}  // namespace
}  // namespace bilayer

int main(int argc, char** argv) { return static_cast<int>(bilayer::Main(argc, argv)); }
