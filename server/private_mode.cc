#include "server/private_mode.h"

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <cstdlib>
#include <thread>

#include "proto/api.h"

namespace bilayer {

absl::StatusOr<PrivateSocket> EnterPrivateMode() {
  const char* const temporary = std::getenv("TMPDIR");
  const std::string parent = temporary != nullptr && *temporary != '\0' ? temporary : "/tmp";
  std::string folder = parent + "/bilayer-XXXXXX";
  // A terminal signals the whole process group. This process waits for its parent to go instead.
  for (const int signal : {SIGINT, SIGTERM, SIGHUP, SIGQUIT}) std::signal(signal, SIG_IGN);
  const int fd =
      mkdtemp(folder.data()) == nullptr ? -1 : open(folder.c_str(), O_RDONLY | O_DIRECTORY);
  if (fd < 0)
    return absl::ErrnoToStatus(errno, absl::StrCat("cannot make a folder in TMPDIR, ", parent));

  std::thread([folder, fd] {
    char byte = 0;
    while (read(STDIN_FILENO, &byte, 1) < 0 && errno == EINTR) {
    }
    do {
      unlinkat(fd, "socket", 0);
    } while (rmdir(folder.c_str()) != 0 && faccessat(fd, "socket", F_OK, 0) == 0);
    std::_Exit(0);
  }).detach();
  return PrivateSocket{folder, PrivateAddress(fd)};
}

}  // namespace bilayer
