#include "client/cli/table_writer.h"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <nlohmann/json.hpp>

#include "absl/strings/ascii.h"
#include "absl/strings/escaping.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "client/cli/json.h"

namespace bilayer {
namespace {

// Whether `text` stands for itself in every format, as nearly all does.
bool IsPlain(std::string_view text) {
  return !text.starts_with('-') && std::ranges::all_of(text, [](char c) {
    return absl::ascii_isalnum(c) || c == '-' || c == '_' || c == '.' || c == '/' || c == '|';
  });
}

std::string DelimitedCell(std::string_view text, char separator) {
  std::string cell;
  const std::string_view start = absl::StripLeadingAsciiWhitespace(text);
  if (text != "-" && start.find_first_of("=+-@") == 0) cell += '\'';
  bool quote = false;
  for (const char c : text) {
    // In many countries a spreadsheet splits CSV at semicolons.
    quote |= c == '"' || (separator == ',' && (c == ',' || c == ';'));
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

TableWriter::TableWriter(OutputFile& out, Format format, const std::vector<std::string>& columns)
    : out_(out), format_(format) {
  for (const std::string& column : columns) {
    if (format == Format::kJsonl) {
      keys_.push_back(Dump(column));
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
  if (format_ == Format::kJsonl)
    return Raw(IsPlain(text) ? absl::StrCat("\"", text, "\"") : Dump(text));
  if (IsPlain(text)) return Raw(text);
  return Raw(DelimitedCell(text, format_ == Format::kCsv ? ',' : '\t'));
}

TableWriter& TableWriter::Integer(int64_t value) { return Raw(absl::StrCat(value)); }

TableWriter& TableWriter::Fixed(double value) {
  std::array<char, 64> buffer{};
  // Most are probabilities, whose digits come several times faster from a whole number.
  if (value > 0 && value < 1 && value == static_cast<float>(value)) {
    const std::string_view digits = Print(buffer, std::lrint(value * 1e6) + 10'000'000);
    buffer[0] = buffer[1];
    buffer[1] = '.';
    return Raw(digits);
  }
  return Raw(Print(buffer, value, std::chars_format::fixed, 6));
}

TableWriter& TableWriter::Exact(float value) {
  std::array<char, 64> buffer;
  return Raw(Print(buffer, value));
}

TableWriter& TableWriter::Empty() { return Raw(format_ == Format::kJsonl ? "null" : ""); }

absl::Status TableWriter::EndRow() { return End(&OutputFile::Write); }

absl::Status TableWriter::HoldRow() { return End(&OutputFile::Hold); }

absl::Status TableWriter::End(absl::Status (OutputFile::*write)(std::string_view)) {
  pending_ += format_ == Format::kJsonl ? "}\n" : "\n";
  absl::Status status = (out_.*write)(pending_);
  pending_.clear();
  column_ = 0;
  return status;
}

}  // namespace bilayer
