#include <sys/stat.h>

#include "absl/strings/ascii.h"
#include "absl/strings/str_replace.h"
#include "core/io/machine.h"
#include "core/io/paths.h"
#include "core/io/record_reader.h"
#include "tests/io/texts.h"

namespace bilayer {
namespace {

using testing::ElementsAre;
using testing::Field;
using testing::HasSubstr;

TEST(PssmReader, ReadsEveryWidthEvenWhereScoresTouch) {
  const Protein protein = RandomProtein(200, 1);
  ASSERT_THAT(PssmText(protein, 3), testing::ContainsRegex("[0-9]-1[01]"));
  for (const int width : {3, 4, 5, 9}) ExpectReads(PssmText(protein, width), protein);
}

TEST(PssmReader, ReadsFilesAsPeopleSaveThem) {
  const Protein protein = RandomProtein(30, 2);
  const std::string text = PssmText(protein);
  ExpectReads(absl::StrReplaceAll(text, {{"\n", "\r\n"}}), protein);
  ExpectReads(absl::StrReplaceAll(text, {{"\n", "\n\n"}}), protein);
  ExpectReads(absl::StrReplaceAll(text, {{" ", "\t"}}), protein);
  ExpectReads(absl::StrReplaceAll(text, {{"1.25", "inf"}, {"\n   ", "\n"}}), protein);
  ExpectReads(absl::StrReplaceAll(text, {{"\n", "\r"}}), protein);
  ExpectReads(absl::AsciiStrToLower(text), protein);
  ExpectReads("\xEF\xBB\xBFMy protein\n" + text, protein);
  ExpectReads(">My protein\n" + text, protein);
}

TEST(PssmReader, TakesColumnOrderFromTheHeader) {
  const Protein protein = RandomProtein(20, 3);
  Protein swapped = protein;
  for (size_t i = 0; i < protein.scores.size(); i += 20)
    std::swap(swapped.scores[i], swapped.scores[i + 1]);
  ExpectReads(absl::StrReplaceAll(PssmText(swapped), {{"A   R", "R   A"}}), protein);
}

TEST(PssmReader, ReadsMinusInfinityAndDropsAFinalStop) {
  Protein protein = RandomProtein(25, 4);
  protein.scores[3] = -128;
  protein.residues.back() = '*';
  const std::string text = absl::StrReplaceAll(PssmText(protein), {{"-128", "  -I"}});
  protein.residues.pop_back();
  protein.scores.resize(protein.residues.size() * 20);
  ExpectReads(text, protein);
}

TEST(PssmReader, NamesTheLineAndTheCause) {
  Protein protein = RandomProtein(30, 5);
  protein.scores[42] = 99;
  const std::string text = PssmText(protein);
  const auto with = [&](std::string_view cell) {
    return absl::StrReplaceAll(text, {{"  99", cell}});
  };
  EXPECT_EQ(ErrorOf(""), "line 1: the file is empty");
  EXPECT_THAT(ErrorOf("\nBLAST failed\n"), testing::StartsWith("line 2: not "));
  EXPECT_EQ(ErrorOf(text.substr(0, text.find("  99"))), "line 6: the file is cut off inside row 3");
  EXPECT_THAT(ErrorOf(with(" 1.5")), testing::MatchesRegex("line 6: found '1.5.*score 3 of 20.*"));
  EXPECT_THAT(ErrorOf(with(" 128")), HasSubstr("from -128 to 127"));
  EXPECT_THAT(ErrorOf(with(" 1001")), HasSubstr("from -128 to 127"));
  EXPECT_EQ(ErrorOf(with("")), "line 6: found 43 fields, expected 44");
  EXPECT_THAT(ErrorOf(absl::StrReplaceAll(text, {{"\n    4 ", "\n    3 "}})),
              HasSubstr("follows position 3"));
  EXPECT_EQ(ErrorOf(absl::StrReplaceAll(text, {{"\n    4 ", "\npage two\nof many\n    4 "}})),
            "line 7: found 'page two' between rows of scores");
}

TEST(PssmReader, FlagsAFileThatMayEndEarly) {
  const std::string text = PssmText(RandomProtein(30, 6));
  EXPECT_THAT(ReadAll(text.substr(0, text.find("   26 ")))[0].protein.cautions,
              ElementsAre(Field(&Caution::flag, "no-footer")));
}

TEST(PssmReader, EnforcesTheLengthLimits) {
  EXPECT_THAT(ReadAll(PssmText(RandomProtein(19, 7)))[0].status,
              StatusIs(absl::StatusCode::kOutOfRange));
  EXPECT_THAT(ReadAll(PssmText(RandomProtein(kMaxResidues, 7)))[0].status, IsOk());
  EXPECT_THAT(ErrorOf(PssmText(RandomProtein(kMaxResidues + 1, 7))), HasSubstr("limit of 100000"));
  EXPECT_THAT(ErrorOf(std::string(kMaxLineBytes, 'x')), HasSubstr("limit of 16 MiB"));
}

TEST(RecordReader, ABadMatrixCostsOnlyItself) {
  const std::string good = PssmText(RandomProtein(30, 8));
  const std::vector<Record> records = ReadAll(good + good.substr(0, 900) + good);
  ASSERT_THAT(records, ElementsAre(Field(&Record::id, "P1#1"), Field(&Record::id, "P1#2"),
                                   Field(&Record::id, "P1#3")));
  for (const Record& record : records) {
    EXPECT_EQ(record.status.ok(), record.index != 1);
    EXPECT_EQ(record.last, record.index == 2);
  }
}

TEST(RecordReader, ReadsAFileLargerThanItsBuffer) {
  const TempFolder folder;
  const Protein protein = RandomProtein(3000, 10);
  MultiFileReader reader({folder.Write("a", PssmText(protein)), folder.Path("absent")});
  EXPECT_EQ(reader.Next().value_or(Record{}).protein.scores, protein.scores);
  EXPECT_THAT(reader.Next().value_or(Record{}).status, StatusIs(absl::StatusCode::kNotFound));
  EXPECT_EQ(reader.CountAll(), 2);
}

TEST(IdFromPath, DropsOnlyExtensionsThatNameAFormat) {
  EXPECT_EQ(IdFromPath("a.b/P1.fasta.PSSM.gz"), "P1");
  EXPECT_EQ(IdFromPath("NP_000001.2.pssm"), "NP_000001.2");
  EXPECT_EQ(IdFromPath(".pssm"), ".pssm");
  EXPECT_EQ(IdFromPath("-"), "stdin");
}

TEST(ListFiles, SortsSkipsHiddenFilesAndSurvivesALoop) {
  const TempFolder folder;
  const std::vector expected = {folder.Write("a", ""), folder.Write("b/c", ""),
                                folder.Write("d", "")};
  folder.Write(".hidden", "");
  std::filesystem::create_directory_symlink("..", folder.Path("b/up"));
  EXPECT_EQ(ListFiles({{folder.Path()}}), expected);
}

TEST(ListFiles, FollowsLinksKeepsABrokenOneAndPassesOverAPipe) {
  const TempFolder folder;
  const std::string file = folder.Write("a", "");
  std::filesystem::create_symlink("a", folder.Path("b"));
  std::filesystem::create_symlink("absent", folder.Path("c"));
  ASSERT_EQ(mkfifo(folder.Path("d").c_str(), 0600), 0);
  std::filesystem::create_symlink("d", folder.Path("e"));
  EXPECT_THAT(ListFiles({{folder.Path()}}), ElementsAre(file, folder.Path("b"), folder.Path("c")));
}

TEST(AvailableCpus, FollowsTheQuota) {
  const TempFolder none, half, old;
  none.Write("cpu.max", "max 100000\n");
  half.Write("cpu.max", "50000 100000\n");
  old.Write("cpu/cpu.cfs_quota_us", "100000\n");
  old.Write("cpu/cpu.cfs_period_us", "100000\n");
  EXPECT_EQ(AvailableCpus(none.Path()), AvailableCpus(none.Path("absent")));
  EXPECT_EQ(AvailableCpus(half.Path()), 1);
  EXPECT_EQ(AvailableCpus(old.Path()), 1);
}

}  // namespace
}  // namespace bilayer
