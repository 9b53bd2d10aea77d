#include "client/cli/output_file.h"

#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <climits>
#include <filesystem>
#include <utility>

#include "absl/status/status_macros.h"
#include "client/cli/terminal.h"

namespace bilayer {
namespace {

// Whether `path` is to be written as it is, not replaced. A descriptor's name is, even where the
// shell has pointed it at a regular file.
bool IsStream(const std::string& path) {
  std::error_code ignored;
  return path == "/dev/stderr" || path.starts_with("/dev/fd/") || path.starts_with("/proc/") ||
         std::filesystem::is_other(path, ignored);
}

}  // namespace

OutputFile::OutputFile() : on_terminal_(isatty(STDOUT_FILENO) == 1) {}

absl::StatusOr<std::unique_ptr<OutputFile>> OutputFile::Open(const std::string& path) {
  auto file = std::make_unique<OutputFile>();
  if (path == "-" || path == "/dev/stdout") return file;
  file->name_ = path;
  if (IsStream(path)) {
    file->opened_.reset(std::fopen(path.c_str(), "ae"));
    if (file->opened_ == nullptr) return CannotWrite(path);
    file->stream_ = file->opened_.get();
  } else {
    ABSL_ASSIGN_OR_RETURN(file->atomic_, AtomicFile::Create(path));
    file->discard_.emplace([partial = file->atomic_->partial_path()] { unlink(partial.c_str()); });
    file->stream_ = file->atomic_->stream();
  }
  file->on_terminal_ = isatty(fileno(file->stream_)) == 1;
  return file;
}

absl::Status OutputFile::Deliver(std::string_view& bytes) const {
  if (bytes.empty()) return absl::OkStatus();
  if (withheld()) {
    bytes.remove_prefix(std::fwrite(bytes.data(), 1, bytes.size(), stream_));
    return bytes.empty() ? absl::OkStatus() : CannotWrite(name_);
  }
  const auto hidden = on_terminal_ ? HideStatusLine() : std::unique_lock<std::recursive_mutex>();
  while (!bytes.empty()) {
    const ssize_t written = write(fileno(stream_), bytes.data(), bytes.size());
    if (written < 0 && errno != EINTR) return CannotWrite(name_);
    bytes.remove_prefix(std::max<ssize_t>(written, 0));
  }
  return absl::OkStatus();
}

absl::Status OutputFile::Write(std::string_view bytes) {
  ABSL_RETURN_IF_ERROR(Flush());
  return Deliver(bytes);
}

absl::Status OutputFile::Hold(std::string_view row) {
  // A pipe takes this much whole or not at all, so no signal or other writer splits a row.
  if (held_.size() + row.size() > PIPE_BUF) {
    ABSL_RETURN_IF_ERROR(Flush());
  }
  held_ += row;
  ++held_rows_;
  return absl::OkStatus();
}

absl::Status OutputFile::Flush() {
  std::string_view rest = held_;
  absl::Status status = Deliver(rest);
  lost_rows_ += std::min<int64_t>(std::exchange(held_rows_, 0), std::ranges::count(rest, '\n'));
  held_.clear();
  return status;
}

absl::Status OutputFile::Commit() { return withheld() ? atomic_->Commit() : absl::OkStatus(); }

}  // namespace bilayer
