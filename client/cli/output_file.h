// One place that a command writes to.

#pragma once

#include <cstdio>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "absl/status/statusor.h"
#include "client/cli/signals.h"
#include "core/io/atomic_file.h"

namespace bilayer {

// A regular file gets its name only on Commit(), and a signal or an error leaves no trace of it.
// Anything else, such as standard output, a pipe or a device, gets each Write() at once.
class OutputFile {
 public:
  OutputFile();  // Standard output.
  // "-" is standard output too.
  static absl::StatusOr<std::unique_ptr<OutputFile>> Open(const std::string& path);

  const std::string& name() const { return name_; }
  // Whether all that is written is lost without Commit().
  bool withheld() const { return atomic_ != nullptr; }

  // How many of the rows that Hold() took could not then be written whole.
  int64_t lost_rows() const { return lost_rows_; }

  absl::Status Write(std::string_view bytes);
  // Takes a row, and may put off writing it until Flush() or Write().
  absl::Status Hold(std::string_view row);
  absl::Status Flush();
  absl::Status Commit();

 private:
  struct Closer {
    void operator()(std::FILE* file) const { std::fclose(file); }
  };

  // Leaves in `bytes` what it could not write.
  absl::Status Deliver(std::string_view& bytes) const;

  std::string held_;
  int64_t held_rows_ = 0, lost_rows_ = 0;
  std::string name_ = "standard output";
  std::FILE* stream_ = stdout;
  bool on_terminal_;
  std::unique_ptr<std::FILE, Closer> opened_;
  std::optional<OnSignal> discard_;
  std::unique_ptr<AtomicFile> atomic_;
};

}  // namespace bilayer
