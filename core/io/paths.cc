#include "core/io/paths.h"

#include <fnmatch.h>
#include <sys/stat.h>

#include <algorithm>
#include <filesystem>
#include <fstream>

#include "absl/strings/ascii.h"
#include "absl/strings/strip.h"

namespace bilayer {
namespace {

namespace fs = std::filesystem;

// Patterns for the names to pass over: hidden ones, and those in the folder's .bilayerignore.
std::vector<std::string> IgnoredIn(const fs::path& folder) {
  std::vector<std::string> patterns = {".*"};
  const fs::path list = folder / ".bilayerignore";
  if (std::error_code error; !fs::is_regular_file(list, error)) return patterns;
  std::ifstream file(list);
  for (std::string line; std::getline(file, line);)
    patterns.emplace_back(absl::StripSuffix(absl::StripAsciiWhitespace(line), "/"));
  return patterns;
}

// `ancestors` are the folders being listed: a link back to one of them is not followed.
void AddFolder(const fs::path& folder, std::vector<fs::path>& ancestors,
               std::vector<std::string>& files) {
  std::error_code error;
  const auto is_folder = [&](const fs::path& other) {
    return fs::equivalent(folder, other, error);
  };
  if (std::ranges::any_of(ancestors, is_folder)) return;

  const std::vector<std::string> ignored = IgnoredIn(folder);
  std::vector<std::pair<std::string, bool>> entries;  // With whether each is a folder.
  for (fs::directory_iterator it(folder, error), end; !error && it != end; it.increment(error)) {
    const std::string& path = it->path().native();
    const auto matches = [name = &path[path.rfind('/') + 1]](const std::string& pattern) {
      return fnmatch(pattern.c_str(), name, FNM_NOESCAPE) == 0;
    };
    // Opening a stray pipe would wait for ever.
    if (std::error_code unknown; std::ranges::none_of(ignored, matches) && !it->is_other(unknown))
      entries.emplace_back(path, it->is_directory(unknown));
  }
  if (error) files.push_back(folder);
  std::ranges::sort(entries);

  ancestors.push_back(folder);
  for (auto& [path, nested] : entries) {
    nested ? AddFolder(path, ancestors, files) : files.push_back(std::move(path));
  }
  ancestors.pop_back();
}

}  // namespace

std::vector<std::string> ListFiles(std::span<const std::string> paths) {
  std::vector<std::string> files;
  std::vector<fs::path> ancestors;
  for (const std::string& path : paths) {
    // std::filesystem would take as long to split the path as the system does to follow it.
    if (struct stat info{};
        path != "-" && stat(path.c_str(), &info) == 0 && S_ISDIR(info.st_mode)) {
      AddFolder(path, ancestors, files);
    } else {
      files.push_back(path);
    }
  }
  return files;
}

}  // namespace bilayer
