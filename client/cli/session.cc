#include "client/cli/session.h"

#include <algorithm>
#include <filesystem>

#include "absl/status/status_macros.h"
#include "absl/strings/str_join.h"
#include "core/io/paths.h"

namespace bilayer {

absl::StatusOr<Session> OpenSession(const CommandOptions& options) {
  Session session{.options = options.client};
  ClientOptions& client = session.options;
  if (client.address.empty()) {
    ABSL_ASSIGN_OR_RETURN(session.server, PrivateServer::Start(options.private_server));
    client.address = session.server->address();
    client.max_attempts = 3;  // Nothing would restart it.
  }
  ABSL_ASSIGN_OR_RETURN(session.client, Client::Connect(client));
  return session;
}

absl::StatusOr<std::vector<std::string>> FindInputs(const std::vector<std::string>& paths) {
  std::vector<std::string> files = ListFiles(paths);
  const auto exists = [](const std::string& file) {
    std::error_code ignored;
    return file == "-" || std::filesystem::exists(file, ignored);
  };
  if (std::ranges::any_of(files, exists)) return files;
  return absl::NotFoundError(absl::StrCat("found no file to read at ", absl::StrJoin(paths, ", ")));
}

}  // namespace bilayer
