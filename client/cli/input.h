// Where a command gets its records.

#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "client/cli/record_count.h"

namespace bilayer {

// The files that `paths` stand for. Fails if not one of them exists.
absl::StatusOr<std::vector<std::string>> FindInputs(const std::vector<std::string>& paths);

// The records of `files`, in order, parsed ahead on `spare_cpus`. No file is opened before the
// first call.
NextRecord ReadRecords(std::vector<std::string> files, int spare_cpus = 0);

// A run's records, and ways to count them.
class Input {
 public:
  Input(std::vector<std::string> files, int spare_cpus);
  explicit Input(std::vector<Record> records);

  const std::vector<std::string>& files() const { return files_; }

  std::optional<Record> Next();

  // Counts by reading the files a second time, unless one is a pipe. Safe beside Next().
  std::optional<RecordCount> CountAhead() const;
  // Counts by reading on, for a run that has stopped. Next() may not be called again.
  RecordCount CountRest();

 private:
  std::vector<std::string> files_;
  int64_t in_memory_ = 0;
  NextRecord next_;
  int64_t given_ = 0;
};

}  // namespace bilayer
