#include "core/io/paths.h"

#include <dirent.h>
#include <fnmatch.h>
#include <sys/stat.h>

#include <algorithm>
#include <cerrno>
#include <filesystem>
#include <fstream>

#include "absl/cleanup/cleanup.h"
#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"

namespace bilayer {
namespace {

namespace fs = std::filesystem;

// Patterns for the names to pass over besides hidden ones: those in the folder's .bilayerignore.
std::vector<std::string> IgnoredIn(const fs::path& folder) {
  std::vector<std::string> patterns;
  const fs::path list = folder / ".bilayerignore";
  if (std::error_code error; !fs::is_regular_file(list, error)) return patterns;
  std::ifstream file(list);
  for (std::string line; std::getline(file, line);)
    patterns.emplace_back(absl::StripSuffix(absl::StripAsciiWhitespace(line), "/"));
  return patterns;
}

using Entry = std::pair<std::string, bool>;  // A path, and whether it is a folder.

// False if some could not be listed. std::filesystem is slower, since it splits each path.
bool ReadFolder(const fs::path& folder, std::vector<Entry>& entries) {
  DIR* const listing = opendir(folder.c_str());
  if (listing == nullptr) return false;
  const absl::Cleanup close = [listing] { closedir(listing); };
  const std::vector<std::string> ignored = IgnoredIn(folder);
  const std::string prefix = folder / "";
  while (true) {
    errno = 0;
    const dirent* const entry = readdir(listing);
    if (entry == nullptr) return errno == 0;
    const auto matches = [entry](const std::string& pattern) {
      return fnmatch(pattern.c_str(), entry->d_name, FNM_NOESCAPE) == 0;
    };
    if (entry->d_name[0] == '.' || std::ranges::any_of(ignored, matches)) continue;
    std::string path = absl::StrCat(prefix, entry->d_name);
    std::error_code unknown;
    const fs::file_status status = entry->d_type == DT_REG ? fs::file_status(fs::file_type::regular)
                                                           : fs::status(path, unknown);
    // Opening a stray pipe would wait for ever.
    if (!fs::is_other(status)) entries.emplace_back(std::move(path), fs::is_directory(status));
  }
}

// `ancestors` are the folders being listed: a link back to one of them is not followed.
void AddFolder(const fs::path& folder, std::vector<fs::path>& ancestors,
               std::vector<std::string>& files) {
  std::error_code error;
  const auto is_folder = [&](const fs::path& other) {
    return fs::equivalent(folder, other, error);
  };
  if (std::ranges::any_of(ancestors, is_folder)) return;

  std::vector<Entry> entries;
  if (!ReadFolder(folder, entries)) files.push_back(folder);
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
