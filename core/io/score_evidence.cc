// Each lane has a row of its own. Vectors are kept in arrays, so they must have a known size.
#define HWY_DISABLED_TARGETS (HWY_ALL_SVE | HWY_RVV)

#include "core/io/score_evidence.h"

#include <array>
#include <cstring>
#include <numbers>

#include "core/io/score_check.h"

// clang-format off
#define HWY_TARGET_INCLUDE "core/io/score_evidence.cc"
#include "hwy/foreach_target.h"
#include "hwy/highway.h"
#include "hwy/contrib/math/fast_math-inl.h"
// clang-format on

HWY_BEFORE_NAMESPACE();
namespace bilayer::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;
constexpr int kMaxLanes = 16;
constexpr hn::CappedTag<float, kMaxLanes> kTag;
constexpr int kLanes = static_cast<int>(hn::MaxLanes(kTag));
using Vec = hn::Vec<decltype(kTag)>;

// Turns letters into columns, and skips the blanks that group them.
template <size_t kSize>
consteval std::array<uint8_t, kSize> Columns(std::string_view letters) {
  std::array<uint8_t, kSize> columns{};
  size_t size = 0;
  for (const char c : letters) {
    if (c != ' ') columns.at(size++) = kAminoAcids.find(c);
  }
  return columns;
}

// Three frequent substitutes for each of kAminoAcids.
constexpr auto kSubstitutes = Columns<3 * kNumAminoAcids>(
    "SGT KQH DSH ENS AVS EKR DQK ASN YNQ VLM IMV RQE LIV YWL ASE TAN SAV YFM FWH ILM");
constexpr size_t kPairs = 12;
constexpr auto kAlike = Columns<2 * kPairs>("IV IL LM FY WY DE DN EQ KR KQ ST AS");
constexpr auto kUnlike = Columns<2 * kPairs>("ID IN LE FK WD VK LD MN FE YP VQ IR");

struct Rows {
  // Rows `first` on, out of `rows`. Lanes past the last have equal scores.
  HWY_INLINE Rows(const Protein& protein, int first, int rows) {
    constexpr int kWords = kNumAminoAcids / 4, kLowest = -16;
    const hn::RebindToSigned<decltype(kTag)> integers;
    HWY_ALIGN int32_t words[kWords + 1][kMaxLanes] = {};
    const double spacing = protein.length() / static_cast<double>(rows);
    for (int lane = 0; lane < std::min(kLanes, rows - first); ++lane) {
      const auto position = static_cast<int64_t>(static_cast<double>(first + lane) * spacing);
      for (int64_t w = 0; w < kWords; ++w)
        std::memcpy(&words[w][lane], &protein.scores[position * kNumAminoAcids + 4 * w], 4);
      words[kWords][lane] =
          protein.residues.empty() ? -1 : AminoAcidIndex(protein.residues[position]);
    }
    for (int c = 0; c < kNumAminoAcids; ++c) {
      const auto score =
          hn::ShiftRight<24>(hn::ShiftLeftSame(hn::Load(integers, words[c / 4]), 24 - 8 * (c % 4)));
      scores[c] = hn::ConvertTo(kTag, hn::Max(score, hn::Set(integers, kLowest)));
    }
    residue = hn::ConvertTo(kTag, hn::Load(integers, words[kWords]));
  }

  HWY_INLINE Vec Distance(const std::array<uint8_t, 2 * kPairs>& pairs) const {
    Vec sum = hn::Zero(kTag);
    for (size_t i = 0; i < pairs.size(); i += 2)
      sum = hn::Add(sum, hn::AbsDiff(scores[pairs[i]], scores[pairs[i + 1]]));
    return sum;
  }

  // What the row's frequencies sum to at kLambda, and either side of it by about the root of 2,
  // since doubling the scores halves lambda. All three are powers of one exponential.
  HWY_INLINE void SumFrequencies(Vec& below, Vec& at, Vec& above) const {
    const Vec bits = hn::Set(kTag, static_cast<float>(kLambda / 16 * std::numbers::log2e));
    below = at = above = hn::Zero(kTag);
    for (int c = 0; c < kNumAminoAcids; ++c) {
      const Vec x = hn::FastExp2</*kHandleSubnormals=*/false>(kTag, hn::Mul(scores[c], bits));
      const Vec x2 = hn::Mul(x, x), x4 = hn::Mul(x2, x2), x8 = hn::Mul(x4, x4);
      const Vec term = hn::Mul(x8, hn::Set(kTag, kBackground[c]));
      below = hn::MulAdd(term, x2, below);
      at = hn::MulAdd(term, x8, at);
      above = hn::MulAdd(hn::Mul(term, x8), hn::Mul(hn::Mul(x4, x2), x), above);
    }
  }

  Vec scores[kNumAminoAcids];
  Vec residue;  // Its column, or -1.
};

HWY_INLINE void Add(const Rows& rows, ScoreEvidence& evidence) {
  const Vec* const scores = rows.scores;
  const Vec one = hn::Set(kTag, 1);
  Vec most = hn::Set(kTag, -128), least = hn::Neg(most), sum = hn::Zero(kTag);
  Vec substitutes = sum, own = sum;
  for (size_t c = 0; c < kNumAminoAcids; ++c) {
    const uint8_t* const of = &kSubstitutes[3 * c];
    substitutes = hn::MaskedAddOr(substitutes, hn::Gt(scores[c], most), scores[of[0]],
                                  hn::Add(scores[of[1]], scores[of[2]]));
    own =
        hn::IfThenElse(hn::Eq(rows.residue, hn::Set(kTag, static_cast<float>(c))), scores[c], own);
    most = hn::Max(most, scores[c]);
    least = hn::Min(least, scores[c]);
    sum = hn::Add(sum, scores[c]);
  }

  auto counted = hn::Ne(most, least);
  const auto total = [&](Vec v) HWY_ATTR { return hn::MaskedReduceSum(kTag, counted, v); };
  const auto count = [&](auto mask) HWY_ATTR { return total(hn::IfThenElseZero(mask, one)); };
  const auto over = [&](Vec v, float divisor)
                        HWY_ATTR { return hn::Div(v, hn::Set(kTag, divisor)); };
  evidence.rows += total(one);
  evidence.least =
      std::min<double>(evidence.least, hn::ReduceMin(kTag, hn::IfThenElseZero(counted, least)));
  evidence.most =
      std::max<double>(evidence.most, hn::ReduceMax(kTag, hn::IfThenElseZero(counted, most)));
  evidence.sum += total(sum);
  Vec below, frequencies, above;
  rows.SumFrequencies(below, frequencies, above);
  evidence.too_large += count(hn::Gt(below, one));
  evidence.too_small += count(hn::Lt(above, one));
  evidence.imbalance +=
      2 * total(hn::Div(hn::AbsDiff(frequencies, one), hn::Add(frequencies, one)));
  evidence.alike += total(rows.Distance(kAlike));
  evidence.unlike += total(rows.Distance(kUnlike));
  const Vec others = over(hn::Sub(sum, most), kNumAminoAcids - 1), mean = over(sum, kNumAminoAcids);
  evidence.substitutes += total(hn::Sub(over(substitutes, 3), others));
  evidence.range += total(hn::Sub(others, least));

  counted = hn::MaskedGe(counted, rows.residue, hn::Zero(kTag));
  evidence.known += total(one);
  evidence.own += total(hn::Sub(own, mean));
  evidence.best += total(hn::Sub(most, mean));
}

ScoreEvidence GatherKernel(const Protein& protein, int rows) {
  // A server is the first to read the scores here, and asking for all overlaps their cache misses.
  for (size_t i = 0; i < std::min<size_t>(protein.scores.size(), 16'384); i += 64)
    __builtin_prefetch(&protein.scores[i]);
  ScoreEvidence evidence{};
  for (int first = 0; first < rows; first += kLanes) Add(Rows(protein, first, rows), evidence);
  return evidence;
}

}  // namespace
}  // namespace bilayer::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace bilayer {
HWY_EXPORT(GatherKernel);
ScoreEvidence GatherEvidence(const Protein& protein, int rows) {
  return HWY_DYNAMIC_DISPATCH(GatherKernel)(protein, rows);
}
}  // namespace bilayer
#endif
