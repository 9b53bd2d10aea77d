#include "core/io/atomic_file.h"

#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <filesystem>

#include "absl/strings/str_cat.h"

namespace bilayer {
namespace {

absl::Status CannotWrite(int error, const std::string& path) {
  return absl::ErrnoToStatus(error, absl::StrCat("cannot write ", path));
}

}  // namespace

absl::Status WriteAtomically(const std::string& path, std::string_view bytes) {
  const std::string partial = absl::StrCat(path, ".partial-", getpid());
  std::FILE* const file = std::fopen(partial.c_str(), "wbe");
  if (file == nullptr) return CannotWrite(errno, path);
  bool ok = std::fwrite(bytes.data(), 1, bytes.size(), file) == bytes.size() &&
            std::fflush(file) == 0 && fsync(fileno(file)) == 0;
  ok = std::fclose(file) == 0 && ok && std::rename(partial.c_str(), path.c_str()) == 0;
  if (ok) return absl::OkStatus();
  const int error = errno;
  unlink(partial.c_str());
  return CannotWrite(error, path);
}

absl::Status CheckWritable(const std::string& path) {
  std::error_code ignored;
  const auto existing = std::filesystem::status(path, ignored);
  if (path.empty() || (exists(existing) && !is_regular_file(existing))) {
    return absl::InvalidArgumentError(
        absl::StrCat("cannot write '", path, "': not a regular file"));
  }
  const std::filesystem::path folder = std::filesystem::absolute(path, ignored).parent_path();
  return access(folder.c_str(), W_OK | X_OK) == 0 ? absl::OkStatus() : CannotWrite(errno, path);
}

}  // namespace bilayer
