#include "client/cli/input.h"

#include <algorithm>
#include <filesystem>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "client/cli/read_ahead.h"
#include "core/io/paths.h"

namespace bilayer {

NextRecord ReadRecords(std::vector<std::string> files, int spare_cpus) {
  return [reader = std::make_unique<ReadAhead>(std::move(files), spare_cpus)] {
    return reader->Next();
  };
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

Input::Input(std::vector<std::string> files, int spare_cpus)
    : files_(std::move(files)), next_(ReadRecords(files_, spare_cpus)) {}

Input::Input(std::vector<Record> records)
    : in_memory_(std::ssize(records)),
      next_([all = std::move(records), next = size_t{0}]() mutable -> std::optional<Record> {
        if (next == all.size()) return std::nullopt;
        return std::move(all[next++]);
      }) {}

std::optional<Record> Input::Next() {
  std::optional<Record> record = next_();
  if (record) ++given_;
  return record;
}

std::optional<RecordCount> Input::CountAhead() const {
  const auto is_read_once = [](const std::string& file) {
    std::error_code ignored;
    return file == "-" || file == "/dev/stdin" || file.starts_with("/dev/fd/") ||
           std::filesystem::is_other(file, ignored);
  };
  if (std::ranges::any_of(files_, is_read_once)) return std::nullopt;
  return RecordCount(in_memory_, ReadRecords(files_));
}

RecordCount Input::CountRest() { return {given_, std::move(next_)}; }

}  // namespace bilayer
