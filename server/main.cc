// bilayer-server: loads one model and serves it over gRPC.

#include <unistd.h>

#include <CLI/CLI.hpp>
#include <csignal>
#include <iostream>

#include "absl/cleanup/cleanup.h"
#include "absl/log/initialize.h"
#include "absl/status/status_macros.h"
#include "core/io/machine.h"
#include "core/models/model.h"
#include "proto/api.h"
#include "server/private_mode.h"
#include "server/server.h"

namespace bilayer {
namespace {

struct Flags {
  std::string model = ProgramFolder() / "../share/bilayer/default.safetensors";
  std::string device = "auto";
  bool is_private = false;
  ServerOptions server{.threads = AvailableCpus()};
};

absl::Status Serve(Flags flags) {
  // Blocked before any thread starts, so that every thread leaves them to sigwait().
  sigset_t stop_signals;
  sigemptyset(&stop_signals);
  if (!flags.is_private) {
    for (const int signal : {SIGINT, SIGTERM}) sigaddset(&stop_signals, signal);
  }
  pthread_sigmask(SIG_BLOCK, &stop_signals, nullptr);

  PrivateSocket socket;
  if (flags.is_private) {
    ABSL_ASSIGN_OR_RETURN(socket, EnterPrivateMode());
    flags.server.listen = socket.address;
  }
  const absl::Cleanup remove_folder = [&] { rmdir(socket.folder.c_str()); };
  // Workers run side by side, each on its own batch, which beats splitting small operations.
  SetTorchThreads(1);
  KeepFreedMemory(16 << 20);
  ABSL_ASSIGN_OR_RETURN(const auto model, Model::Load(flags.model, flags.device));
  ABSL_ASSIGN_OR_RETURN(const auto server, Server::Start(*model, flags.server));
  if (flags.is_private) {
    std::cout << socket.folder << std::flush;
    close(STDOUT_FILENO);
  } else {
    std::cerr << "serving model=" << model->info().id << " device=" << model->info().device
              << " port=" << server->port() << '\n';
  }
  int signal = 0;
  sigwait(&stop_signals, &signal);
  return absl::OkStatus();
}

int Main(int argc, char** argv) {
  Flags flags;
  CLI::App app("Serves a Bilayer model over gRPC.", "bilayer-server");
  app.set_version_flag("--version", std::string(kVersion));
  app.add_option("--model", flags.model, "The model file (default: the shipped model)");
  app.add_option("--listen", flags.server.listen, "HOST:PORT to serve on")->capture_default_str();
  app.add_option("--device", flags.device, "auto, cpu, cuda or cuda:N")->capture_default_str();
  app.add_option("--threads", flags.server.threads, "Worker threads (default: one a CPU)")
      ->check(CLI::Range(1, 1024));
  app.add_flag("--private", flags.is_private)->group("");
  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? 0 : 2;
  }
  std::signal(SIGPIPE, SIG_IGN);
  absl::InitializeLog();

  const absl::Status status = Serve(flags);
  if (status.ok()) return 0;
  std::cerr << "bilayer-server: " << status.message() << '\n';
  return 2;
}

}  // namespace
}  // namespace bilayer

int main(int argc, char** argv) { return bilayer::Main(argc, argv); }
