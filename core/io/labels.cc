#include "core/io/labels.h"

#include <algorithm>
#include <filesystem>
#include <optional>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "core/io/line_reader.h"
#include "core/io/paths.h"
#include "core/io/record_reader.h"

namespace bilayer {
namespace {

namespace fs = std::filesystem;

// Splits the row that starts on the current line. With `lines`, a quoted cell may go on over later
// lines, as a spreadsheet saves a note. Empty if a quote is not closed. A whole row has
// `separators`.
std::vector<std::string> SplitRow(std::string_view line, char separator, LineReader* lines,
                                  int64_t separators = 0) {
  std::vector<std::string> cells(1);
  bool quoted = false;
  const bool whole_row = std::ranges::count(line, separator) >= separators;
  while (true) {
    for (size_t i = 0; i < line.size(); ++i) {
      if (quoted && line.substr(i, 2) == "\"\"") {
        cells.back() += line[++i];
      } else if (line[i] == '"' && (quoted || absl::StripAsciiWhitespace(cells.back()).empty())) {
        quoted = !quoted;
      } else if (line[i] == separator && !quoted) {
        cells.emplace_back();
      } else {
        cells.back() += line[i];
      }
    }
    if (!quoted || lines == nullptr) break;
    lines->Advance();
    if (lines->done()) return {};
    // Two whole rows in one cell mean a stray quote, not a note.
    if (whole_row && std::ranges::count(lines->line(), separator) >= separators) return {};
    line = lines->line();
    cells.back() += ' ';
  }
  for (std::string& cell : cells) absl::StripAsciiWhitespace(&cell);
  return cells;
}

struct Columns {
  char separator;
  size_t id, label, pssm;
  int64_t separators;
};

std::optional<Columns> ParseHeader(std::string_view line) {
  for (const char separator : {'\t', ',', ';'}) {
    const std::vector<std::string> cells = SplitRow(line, separator, nullptr);
    const auto find = [&](std::string_view name) {
      const auto cell = std::ranges::find_if(
          cells, [&](const std::string& text) { return absl::EqualsIgnoreCase(text, name); });
      return cell == cells.end() ? std::string::npos : static_cast<size_t>(cell - cells.begin());
    };
    const Columns columns{separator, find("id"), find("label"), find("pssm"),
                          std::ssize(cells) - 1};
    if (columns.id != std::string::npos && columns.label != std::string::npos) return columns;
  }
  return std::nullopt;
}

absl::StatusOr<std::vector<LabelRow>> ReadTable(const std::string& path) {
  LineReader lines = LineReader::FromFile(path);
  std::optional<Columns> columns;
  std::vector<LabelRow> rows;
  for (; !lines.done(); lines.Advance()) {
    if (!columns) {
      columns = ParseHeader(lines.line());
      continue;
    }
    const std::string origin = absl::StrCat(path, ": line ", lines.line_number());
    const std::vector<std::string> cells =
        SplitRow(lines.line(), columns->separator, &lines, columns->separators);
    if (cells.empty()) return absl::InvalidArgumentError(origin + ": a quote is never closed");
    if (std::ranges::all_of(cells, &std::string::empty)) continue;
    const auto cell = [&](size_t column) { return column < cells.size() ? cells[column] : ""; };
    const std::string pssm = cell(columns->pssm);
    rows.push_back({.id = cell(columns->id),
                    .label = cell(columns->label),
                    .path = pssm.empty() ? "" : (fs::path(path).parent_path() / pssm).string(),
                    .origin = origin});
  }
  if (!lines.status().ok()) {
    return absl::InvalidArgumentError(absl::StrCat(path, ": ", lines.status().message()));
  }
  if (!columns) {
    return absl::InvalidArgumentError(
        path +
        ": found no header with the columns 'id' and 'label' (in UTF-8 text, separated by "
        "tabs, commas or semicolons)");
  }
  return rows;
}

std::vector<LabelRow> ReadFolders(const std::string& root) {
  std::vector<LabelRow> rows;
  for (const std::string& file : ListFiles({&root, 1})) {
    const fs::path inside = fs::path(file).lexically_relative(root);
    rows.push_back({.id = IdFromPath(file),
                    .label = inside.has_parent_path() ? *inside.begin() : "",
                    .path = file,
                    .origin = file,
                    .whole_file = true});
  }
  return rows;
}

}  // namespace

absl::StatusOr<std::vector<LabelRow>> ReadLabels(const std::string& path) {
  std::error_code error;
  absl::StatusOr<std::vector<LabelRow>> rows =
      fs::is_directory(path, error) ? ReadFolders(path) : ReadTable(path);
  if (rows.ok() && rows->empty()) {
    return absl::InvalidArgumentError(path + ": found no labelled protein");
  }
  return rows;
}

}  // namespace bilayer
