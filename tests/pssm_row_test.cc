#include "core/io/pssm_row.h"

#include <random>

#include "absl/strings/ascii.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_split.h"
#include "core/io/pssm_row_scan.h"
#include "tests/support/proteins.h"
#include "tests/support/targets.h"

namespace bilayer {
namespace {

constexpr size_t kAfter = 150;  // Rows that end the text are left to the full parser.

struct Style {
  int64_t after;  // The position before the first.
  int width;
  bool widens;  // As blastpgp does.
  int trailing_fields;
  const char* line_end;
};

std::string Rows(const Style& style, int count, std::mt19937& random) {
  std::string text;
  for (int row = 1; row <= count; ++row) {
    absl::StrAppendFormat(&text, "%5d %c  ", style.after + row, kAminoAcids[random() % 20]);
    for (int i = 0; i < kNumAminoAcids; ++i) {
      const int score = static_cast<int>(random() % 199) - 99;
      const bool widened = style.widens && row > 1 && score < -9;
      absl::StrAppendFormat(&text, "%*d", widened ? 4 : style.width, score);
    }
    for (int i = 0; i < style.trailing_fields; ++i)
      absl::StrAppendFormat(&text, " %3d", random() % 1002);
    text += style.line_end;
  }
  return text + std::string(kAfter, '\n');
}

Style StyleOf(int round) {
  return {.after = std::array{0, 7, 950}[round % 3],
          .width = 3 + round % 2,
          .widens = round % 4 == 0,
          .trailing_fields = round % 5 < 3 ? 22 : 0,
          .line_end = std::array{"\n", "\r\n", " \n"}[round % 7 % 3]};
}

// The scan must have read whole lines, and each as the full parser does.
int ScanAndCompare(std::string_view text, const Style& style) {
  Protein fast, full;
  const ScannedRows scanned = ScanAlignedRows(text, style.after, style.trailing_fields, fast);
  const std::vector<std::string_view> lines = absl::StrSplit(text.substr(0, scanned.bytes), '\n');
  EXPECT_EQ(lines.size(), scanned.rows + 1);
  EXPECT_EQ(lines.back(), "");
  for (int i = 0; i + 1 < std::ssize(lines); ++i) {
    PssmRow row;
    EXPECT_GE(lines[i].find('\r'), lines[i].size() - 1);
    EXPECT_THAT(ParsePssmRow(absl::StripAsciiWhitespace(lines[i]), row), IsOk()) << lines[i];
    EXPECT_EQ(row.position, style.after + i + 1) << lines[i];
    EXPECT_EQ(row.trailing_fields, style.trailing_fields) << lines[i];
    full.residues += row.residue;
    full.scores.insert(full.scores.end(), row.scores.begin(), row.scores.end());
  }
  EXPECT_EQ(fast.residues, full.residues);
  EXPECT_EQ(fast.scores, full.scores);
  return scanned.rows;
}

TEST(AlignedRows, AreAllReadOnEveryTarget) {
  ForEachTarget([](const char* target) {
    std::mt19937 random(1);
    for (int count = 1; count < 200; ++count) {
      const Style style = StyleOf(count);
      ASSERT_EQ(ScanAndCompare(Rows(style, count, random), style), count) << target;
    }
  });
}

TEST(AlignedRows, ADamagedOneIsReadAsTheFullParserWouldOrNotAtAll) {
  constexpr std::string_view kDamage = "019- .AIx*\t\r\n\xC3";
  ForEachTarget([&](const char* target) {
    std::mt19937 random(2);
    int stopped = 0;
    for (int round = 0; round < 20'000 && !testing::Test::HasFailure(); ++round) {
      const Style style = StyleOf(round);
      const int count = round % 100 == 0 ? 70 : 3;
      std::string text = Rows(style, count, random);
      const size_t at = random() % (text.size() - kAfter);
      text.replace(at, random() % 2, random() % 2, kDamage[random() % kDamage.size()]);
      if (round % 11 == 0) text.resize(random() % text.size());
      SCOPED_TRACE(target + ('\n' + text));
      stopped += static_cast<int>(ScanAndCompare(text, style) < count);
    }
    EXPECT_GT(stopped, 5000) << target;
  });
}

TEST(AlignedRows, StopAtTheLimitOfResidues) {
  std::mt19937 random(3);
  Protein protein{.residues = std::string(kMaxResidues - 70, 'A')};
  EXPECT_EQ(ScanAlignedRows(Rows(StyleOf(0), 100, random), 0, 22, protein).rows, 70);
}

}  // namespace
}  // namespace bilayer
