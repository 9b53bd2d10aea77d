// bilayer-server: loads one model and serves it over gRPC.

#include <unistd.h>

#include <CLI/CLI.hpp>
#include <csignal>
#include <iostream>

#include "absl/cleanup/cleanup.h"
#include "absl/log/globals.h"
#include "absl/log/initialize.h"
#include "absl/status/status_macros.h"
#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "core/io/machine.h"
#include "server/private_mode.h"
#include "server/server.h"

namespace bilayer {
namespace {

struct Flags {
  std::string model = ProgramFolder() / "../share/bilayer/default.safetensors";
  std::string device = "auto";
  bool is_private = false;
  ServerOptions server;
};

void AddFlags(CLI::App& app, Flags& flags) {
  const auto add = [&](const std::string& name, auto& value, const char* help) {
    const std::string variable =
        "BILAYER_" + absl::AsciiStrToUpper(absl::StrReplaceAll(name, {{"-", "_"}}));
    return app.add_option("--" + name, value, help)->envname(variable)->capture_default_str();
  };
  ServerOptions& server = flags.server;
  server.threads = AvailableCpus();
  add("model", flags.model, "The model file")->default_str("the shipped model");
  add("listen", server.listen, "HOST:PORT to serve on");
  add("metrics-listen", server.metrics_listen, "HOST:PORT to serve Prometheus metrics on");
  add("health-listen", server.health_listen, "HOST:PORT for health checks, in plaintext");
  add("device", flags.device, "auto, cpu, cuda or cuda:N");
  add("threads", server.threads, "Worker threads");
  add("tls-cert", server.tls.files.certificate, "The server's certificate chain, in PEM");
  add("tls-key", server.tls.files.key, "Its private key");
  add("tls-client-ca", server.tls.files.authority,
      "Require client certificates signed by this authority");
  app.add_flag("--plaintext", server.tls.plaintext, "Listen beyond loopback with no TLS")
      ->envname("BILAYER_PLAINTEXT");
  add("max-queue-residues", server.max_queue_residues, "Shed calls past this");
  add("max-queue-mib", server.max_queue_mib, "Shed calls past this");
  add("max-streams", server.max_streams, "Shed streams past this");
  add("stall-seconds", server.stall_seconds, "End a call whose client is silent this long");
  add("drain-delay-seconds", server.drain_delay_seconds, "Serve this long after turning unready");
  add("drain-seconds", server.drain_seconds, "Then wait at most this long for accepted work");
  add("max-connection-age-seconds", server.max_connection_age_seconds,
      "Then ask a client to reconnect; 0 for never");
  app.add_flag("--private", flags.is_private)->group("");
  app.set_version_flag("--version", BILAYER_VERSION);
}

// CLI11's own validators would skip a bad environment variable in silence.
absl::Status CheckRanges(const ServerOptions& options) {
  constexpr double kDay = 86'400;
  absl::Status status;
  const auto check = [&](std::string_view name, auto value, double least, double most) {
    if (static_cast<double>(value) >= least && static_cast<double>(value) <= most) return;
    status.Update(absl::InvalidArgumentError(
        absl::StrCat(name, " is ", value, ", expected ", least, " to ", most)));
  };
  check("threads", options.threads, 1, 1024);
  check("max-queue-residues", options.max_queue_residues, 1, 1e9);
  check("max-queue-mib", options.max_queue_mib, 1, 1e6);
  check("max-streams", options.max_streams, 1, 1e6);
  check("stall-seconds", options.stall_seconds, 0.1, kDay);
  check("drain-delay-seconds", options.drain_delay_seconds, 0, kDay);
  check("drain-seconds", options.drain_seconds, 0, kDay);
  check("max-connection-age-seconds", options.max_connection_age_seconds, 0, kDay);
  return status;
}

absl::Status Serve(Flags flags, const sigset_t& stop_signals, Log& log) {
  ABSL_RETURN_IF_ERROR(CheckRanges(flags.server));
  PrivateSocket socket;
  if (flags.is_private) {
    ABSL_ASSIGN_OR_RETURN(socket, EnterPrivateMode());
    flags.server.listen = socket.address;
    // Its one client may wait on slow input for as long as it likes.
    flags.server.stall_seconds = 1e9;
    flags.server.max_connection_age_seconds = 0;
  }
  const absl::Cleanup remove_folder = [&] { rmdir(socket.folder.c_str()); };
  // Workers run side by side, each on its own batch, which beats splitting small operations.
  SetTorchThreads(1);
  ABSL_ASSIGN_OR_RETURN(const auto model, Model::Load(flags.model, flags.device));
  ABSL_ASSIGN_OR_RETURN(const auto server, Server::Start(*model, flags.server, log));
  if (flags.is_private) {
    std::cout << socket.folder << std::flush;
    close(STDOUT_FILENO);
    while (true) pause();  // Until its parent goes.
  }
  int signal = 0;
  sigwait(&stop_signals, &signal);
  return absl::OkStatus();
}

int Main(int argc, char** argv) {
  Flags flags;
  CLI::App app("Serves a Bilayer model over gRPC.", "bilayer-server");
  AddFlags(app, flags);
  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? 0 : 2;
  }

  // Blocked before any thread starts, so that every thread leaves them to sigwait().
  sigset_t stop_signals;
  sigemptyset(&stop_signals);
  if (!flags.is_private) {
    for (const int signal : {SIGINT, SIGTERM}) sigaddset(&stop_signals, signal);
  }
  pthread_sigmask(SIG_BLOCK, &stop_signals, nullptr);
  std::signal(SIGPIPE, SIG_IGN);
  absl::InitializeLog();
  absl::SetStderrThreshold(absl::LogSeverityAtLeast::kFatal);
  Log log(flags.is_private ? nullptr : stderr);

  const absl::Status status = Serve(flags, stop_signals, log);
  // The log's last lines must not keep the process alive if nobody reads them.
  std::thread([code = status.ok() ? 0 : 2] {
    sleep(2);
    std::_Exit(code);
  }).detach();
  if (status.ok()) {
    log.Write("stopped");
    return 0;
  }
  log.Write("cannot_start", {{"message", status.message()}});
  if (flags.is_private) std::cerr << "bilayer-server: " << status.message() << '\n';
  return 2;
}

}  // namespace
}  // namespace bilayer

int main(int argc, char** argv) { return bilayer::Main(argc, argv); }
