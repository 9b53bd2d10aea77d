#include "core/io/pssm_row.h"

#include <charconv>
#include <limits>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "core/io/line_reader.h"

namespace bilayer {
namespace {

bool IsBlank(char c) { return c == ' ' || c == '\t'; }
bool IsDigit(char c) { return c >= '0' && c <= '9'; }

// `text` is empty or starts with a blank. The loop has no branch, so that it vectorises.
int CountFields(std::string_view text) {
  int fields = 0;
  for (size_t i = 1; i < text.size(); ++i) {
    fields += static_cast<int>(text[i - 1] <= ' ') & static_cast<int>(text[i] > ' ');
  }
  return fields;
}

absl::Status Unexpected(const char* at, const char* end, std::string_view expected) {
  return absl::InvalidArgumentError(absl::StrCat(
      "found ", at == end ? "the end of the line" : Excerpt({at, end}), ", expected ", expected));
}

}  // namespace

absl::Status ParsePssmRow(std::string_view line, PssmRow& row) {
  const char* const end = line.data() + line.size();
  const char* at = std::from_chars(line.data(), line.data() + line.size(), row.position).ptr;
  while (at != end && IsBlank(*at)) ++at;
  if (at == end || !(absl::ascii_isalpha(*at) || *at == '*')) {
    return Unexpected(at, end, "a residue letter");
  }
  row.residue = absl::ascii_toupper(*at++);

  for (int column = 0; column < kNumAminoAcids; ++column) {
    while (at != end && IsBlank(*at)) ++at;
    const char* const start = at;
    // Nothing branches on the sign, which could not be predicted.
    const int negative = static_cast<int>(at != end && *at == '-');
    at += negative;
    const char* const digits = at;
    int value = 0;
    for (; at != end && IsDigit(*at) && value < 1000; ++at) value = 10 * value + (*at - '0');
    if (at == digits && std::string_view(start, end).starts_with("-I")) {
      value = -std::numeric_limits<int8_t>::min();
      ++at;
    }
    value *= 1 - 2 * negative;
    if (at == digits || (at != end && !IsBlank(*at) && *at != '-') ||
        value != static_cast<int8_t>(value)) {
      return Unexpected(
          start, end,
          absl::StrCat("score ", column + 1, " of 20, a whole number from -128 to 127"));
    }
    row.scores[column] = static_cast<int8_t>(value);
  }
  if (at != end && !IsBlank(*at)) return Unexpected(at, end, "no more than 20 scores");
  row.trailing_fields = CountFields({at, end});
  return absl::OkStatus();
}

}  // namespace bilayer
