// What a command works with: a server to call, and the files that the user named.

#pragma once

#include <memory>
#include <string>
#include <vector>

#include "client/cli/commands.h"
#include "client/client.h"

namespace bilayer {

struct Session {
  std::unique_ptr<PrivateServer> server;  // Null when the user named one.
  ClientOptions options;                  // With the server's address.
  std::unique_ptr<Client> client;
};

absl::StatusOr<Session> OpenSession(const CommandOptions& options);

// The files that `paths` stand for. Fails if not one of them exists.
absl::StatusOr<std::vector<std::string>> FindInputs(const std::vector<std::string>& paths);

}  // namespace bilayer
