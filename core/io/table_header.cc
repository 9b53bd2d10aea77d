#include "core/io/table_header.h"

#include <algorithm>
#include <cstdint>
#include <optional>
#include <span>
#include <tuple>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/strip.h"

namespace bilayer {
namespace {

constexpr uint32_t LettersIn(std::string_view text) {
  uint32_t letters = 0;
  for (const char c : text) letters |= static_cast<uint32_t>(c >= 'A') << (c & 31);
  return letters;
}

// Every line of every format is asked, so most must be turned down without being split.
bool MayBeHeader(std::string_view line) {
  constexpr size_t kLongest = 4096;
  constexpr uint32_t kInEitherCode = LettersIn("ACEGHILMNPRSTVY");
  if (line.size() < 2 * kNumAminoAcids - 1 || line.size() > kLongest) return false;
  int separators = 0;
  for (const char c : line) {
    separators += static_cast<int>(c <= ' ') + static_cast<int>(c == ',') +
                  static_cast<int>(c == ';') + static_cast<int>(c == '|');
  }
  return separators >= kNumAminoAcids - 1 && (LettersIn(line) & kInEitherCode) == kInEitherCode;
}

// The amino acid that a column is named for, as in "A", "Ala" or "pssm_A", or -1.
int AcidOf(std::string_view name) {
  if (const size_t mark = name.size() > 3 ? name.find_first_of("_. ") : std::string_view::npos;
      mark != std::string_view::npos) {
    const auto says_score = [](std::string_view word) {
      return absl::EqualsIgnoreCase(word, "score") || absl::EqualsIgnoreCase(word, "pssm");
    };
    const std::string_view before = name.substr(0, mark), after = name.substr(mark + 1);
    name = says_score(before) ? after : says_score(after) ? before : name;
  }
  return AminoAcidIndex(ResidueFromCode(name));
}

// The columns that are named for an amino acid: each one's place, and that acid's letter.
struct Named {
  std::vector<size_t> cells;
  std::string acids;
};

// Where the scores start among `named`, which may hold other columns that have a letter for a
// name, such as P for position before them or W for weight after them.
std::optional<size_t> FirstScore(const Named& named, const Cells& names) {
  const std::string_view acids = named.acids;
  std::optional<size_t> best;
  std::tuple<bool, bool, bool, bool> best_rank;
  for (size_t first = 0; first <= acids.size() % kNumAminoAcids; ++first) {
    const std::string_view order = acids.substr(first, kNumAminoAcids);
    if (LettersIn(order) != LettersIn(kAminoAcids)) continue;
    const size_t left = named.cells[first], right = named.cells[first + kNumAminoAcids - 1];
    const bool repeated = acids.substr(first + kNumAminoAcids).starts_with(order);
    const bool usual = order == kAminoAcids || std::ranges::is_sorted(order);
    const bool together = right - left == kNumAminoAcids - 1;
    const bool spelt_alike =
        names[left].size() == names[right].size() &&
        absl::ascii_isupper(names[left][0]) == absl::ascii_isupper(names[right][0]);
    const std::tuple rank(repeated, together, spelt_alike, usual);
    if (rank < best_rank) continue;
    best = first;
    best_rank = rank;
  }
  return best;
}

std::optional<TableHeader> FindScores(Cells names, char separator) {
  Named named;
  for (size_t i = 0; i < names.size(); ++i) {
    const int acid = AcidOf(names[i]);
    if (acid < 0) continue;
    named.cells.push_back(i);
    named.acids += kAminoAcids[acid];
  }
  const size_t found = named.cells.size();
  const std::optional<size_t> first =
      found < kNumAminoAcids ? std::nullopt : FirstScore(named, names);
  if (!first) return std::nullopt;
  TableHeader header{.separator = separator, .twice = found >= size_t{2} * kNumAminoAcids};
  for (int i = 0; i < kNumAminoAcids; ++i) {
    header.cells[i] = named.cells[*first + i];
    header.acids[i] = AminoAcidIndex(named.acids[*first + i]);
  }
  // Tabs that only align the columns leave empty cells between them.
  const auto scores = std::span(names).first(header.cells.back()).subspan(header.cells.front());
  if (separator == '\t' && std::ranges::any_of(scores, &std::string::empty)) return std::nullopt;
  header.plain = (separator == ' ' || separator == '\t') && found % kNumAminoAcids == 0 &&
                 found + std::ranges::count(names, "") == names.size();
  header.names = std::move(names);
  return header;
}

std::optional<TableHeader> FindHeader(std::string_view line) {
  // NumPy writes the header as a comment, and a spreadsheet may have a column called #.
  absl::ConsumePrefix(&line, "#");
  for (const char separator : {'\t', ',', ';', '|', ' '}) {
    if (separator != ' ' && std::ranges::count(line, separator) < kNumAminoAcids - 1) continue;
    if (auto header = FindScores(SplitCells(line, separator).value_or(Cells()), separator))
      return header;
  }
  return std::nullopt;
}

}  // namespace

std::shared_ptr<const TableHeader> ParseTableHeader(std::string_view line) {
  // A file's header is asked about twice, and the next file nearly always has the same header,
  // under the same title.
  thread_local std::string header_line, other_line;
  thread_local std::shared_ptr<const TableHeader> header;
  if (line == header_line) return header;
  if (line == other_line || !MayBeHeader(line)) return nullptr;
  std::optional<TableHeader> found = FindHeader(line);
  (found ? header_line : other_line) = line;
  if (!found) return nullptr;
  return header = std::make_shared<TableHeader>(*std::move(found));
}

char ResidueFromCode(std::string_view code) {
  constexpr std::string_view kLetters = "ARNDCQEGHILKMFPSTWYVBZJUOXXM*";
  constexpr std::string_view kCodes =
      "AlaArgAsnAspCysGlnGluGlyHisIleLeuLysMetPheProSerThrTrpTyrValAsxGlxXleSecPylXaaUnkMseTer";
  if (code.size() == 1)
    return absl::ascii_isalpha(code[0]) || code[0] == '*' ? absl::ascii_toupper(code[0]) : '\0';
  for (size_t i = 0; code.size() == 3 && i < kLetters.size(); ++i) {
    if (absl::EqualsIgnoreCase(code, kCodes.substr(3 * i, 3))) return kLetters[i];
  }
  return '\0';
}

}  // namespace bilayer
