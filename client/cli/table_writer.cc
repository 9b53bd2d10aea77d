#include "client/cli/table_writer.h"

#include <array>
#include <cerrno>
#include <charconv>
#include <nlohmann/json.hpp>

#include "absl/strings/ascii.h"
#include "absl/strings/escaping.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"

namespace bilayer {
namespace {

std::string JsonString(std::string_view text) {
  return nlohmann::json(text).dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
}

std::string DelimitedCell(std::string_view text, char separator) {
  std::string cell;
  const std::string_view start = absl::StripLeadingAsciiWhitespace(text);
  if (text != "-" && start.find_first_of("=+-@") == 0) cell += '\'';
  bool quote = false;
  for (const char c : text) {
    quote |= c == '"' || (c == ',' && separator == ',');
    if (absl::ascii_iscntrl(c)) {
      cell += absl::CHexEscape({&c, 1});
    } else {
      cell += c;
    }
  }
  return quote ? absl::StrCat("\"", absl::StrReplaceAll(cell, {{"\"", "\"\""}}), "\"") : cell;
}

template <class... Arguments>
std::string_view Print(std::array<char, 64>& buffer, Arguments... arguments) {
  return {buffer.data(), std::to_chars(buffer.begin(), buffer.end(), arguments...).ptr};
}

}  // namespace

TableWriter::TableWriter(std::FILE* out, Format format, const std::vector<std::string>& columns)
    : out_(out), format_(format) {
  for (const std::string& column : columns) {
    if (format == Format::kJsonl) {
      keys_.push_back(JsonString(column));
    } else {
      Text(column);
    }
  }
  if (format != Format::kJsonl) pending_ += '\n';
  column_ = 0;
}

TableWriter& TableWriter::Raw(std::string_view cell) {
  if (format_ == Format::kJsonl) {
    absl::StrAppend(&pending_, column_ == 0 ? "{" : ",", keys_[column_], ":");
  } else if (column_ > 0) {
    pending_ += format_ == Format::kCsv ? ',' : '\t';
  }
  pending_ += cell;
  ++column_;
  return *this;
}

TableWriter& TableWriter::Text(std::string_view text) {
  if (format_ == Format::kJsonl) return Raw(JsonString(text));
  return Raw(DelimitedCell(text, format_ == Format::kCsv ? ',' : '\t'));
}

TableWriter& TableWriter::Integer(int64_t value) { return Raw(absl::StrCat(value)); }

TableWriter& TableWriter::Fixed(double value) {
  std::array<char, 64> buffer;
  return Raw(Print(buffer, value, std::chars_format::fixed, 6));
}

TableWriter& TableWriter::Exact(float value) {
  std::array<char, 64> buffer;
  return Raw(Print(buffer, value));
}

TableWriter& TableWriter::Empty() { return Raw(format_ == Format::kJsonl ? "null" : ""); }

absl::Status TableWriter::EndRow() {
  pending_ += format_ == Format::kJsonl ? "}\n" : "\n";
  const bool ok = std::fwrite(pending_.data(), 1, pending_.size(), out_) == pending_.size() &&
                  std::fflush(out_) == 0;
  pending_.clear();
  column_ = 0;
  return ok ? absl::OkStatus() : absl::ErrnoToStatus(errno, "cannot write the results");
}

}  // namespace bilayer
