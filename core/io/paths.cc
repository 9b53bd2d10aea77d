#include "core/io/paths.h"

#include <algorithm>
#include <filesystem>

namespace bilayer {
namespace {

namespace fs = std::filesystem;

// `ancestors` are the folders being listed: a link back to one of them is not followed.
void AddFolder(const fs::path& folder, std::vector<fs::path>& ancestors,
               std::vector<std::string>& files) {
  std::error_code error;
  const auto is_folder = [&](const fs::path& other) {
    return fs::equivalent(folder, other, error);
  };
  if (std::ranges::any_of(ancestors, is_folder)) return;

  std::vector<fs::directory_entry> entries;
  for (fs::directory_iterator it(folder, error), end; !error && it != end; it.increment(error)) {
    if (!it->path().filename().native().starts_with('.')) entries.push_back(*it);
  }
  if (error) files.push_back(folder);
  std::ranges::sort(entries, {},
                    [](const auto& entry) -> const auto& { return entry.path().native(); });

  ancestors.push_back(folder);
  for (const fs::directory_entry& entry : entries) {
    if (entry.is_directory(error)) {
      AddFolder(entry.path(), ancestors, files);
    } else if (!entry.is_other(error)) {  // Opening a stray pipe would wait for ever.
      files.push_back(entry.path());
    }
  }
  ancestors.pop_back();
}

}  // namespace

std::vector<std::string> ListFiles(std::span<const std::string> paths) {
  std::vector<std::string> files;
  std::vector<fs::path> ancestors;
  for (const std::string& path : paths) {
    std::error_code error;
    if (path != "-" && fs::is_directory(path, error)) {
      AddFolder(path, ancestors, files);
    } else {
      files.push_back(path);
    }
  }
  return files;
}

}  // namespace bilayer
