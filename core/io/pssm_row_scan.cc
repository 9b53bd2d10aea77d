// The classes here hold vectors of bytes, which must have a known size.
#define HWY_DISABLED_TARGETS (HWY_SCALAR | HWY_ALL_SVE | HWY_RVV)

#include "core/io/pssm_row_scan.h"

#include <algorithm>
#include <array>
#include <cstring>
#include <optional>

#include "absl/strings/ascii.h"

// clang-format off
#define HWY_TARGET_INCLUDE "core/io/pssm_row_scan.cc"
#include "hwy/foreach_target.h"
#include "hwy/highway.h"
// clang-format on

HWY_BEFORE_NAMESPACE();
namespace bilayer::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

constexpr size_t kMaxLanes = 64;
constexpr size_t kMaxHead = 16;
constexpr size_t kMaxTail = 2 * kMaxLanes;
constexpr size_t kBlockRows = 64;
constexpr hn::CappedTag<int8_t, kMaxLanes> kBytes;

// Offsets into a row. The head is all that comes before the first score's field.
struct Layout {
  size_t last_digit, residue, head, width;
};

// Only a guess, from the first row's first two scores. Every row is checked against it.
std::optional<Layout> GuessLayout(std::string_view text) {
  size_t at = 0;
  const auto end_of_field = [&] {
    while (at < 2 * kMaxHead && text[at] == ' ') ++at;
    do {
      ++at;
    } while (at < 2 * kMaxHead && absl::ascii_isdigit(text[at]));
    return at;
  };
  if (text.size() < 3 * kMaxHead) return std::nullopt;
  const size_t position = end_of_field(), residue = end_of_field(), first = end_of_field();
  const size_t width = end_of_field() - first;
  if (width < 3 || width > 4 || first < residue + width || first > kMaxHead + width)
    return std::nullopt;
  return Layout{position - 1, residue - 1, first - width, width};
}

// Zeros, but for the bytes that are below `least` or more than `range` above it.
template <class Vec>
HWY_INLINE Vec Outside(Vec bytes, Vec least, Vec range) {
  return hn::SaturatedSub(hn::Sub(bytes, least), range);
}

// What each row must start with: its position, then blanks around an upper-case residue.
class Heads {
 public:
  HWY_INLINE Heads(const Layout& layout, uint64_t position)
      : position_(position), end_(layout.last_digit + 1) {
    const auto at = [](size_t offset)
                        HWY_ATTR { return hn::Eq(hn::Iota(kTag, 0), hn::Set(kTag, offset)); };
    step_ = hn::IfThenElseZero(at(layout.last_digit), hn::Set(kTag, 1));
    least_ = hn::IfThenElse(at(layout.residue), hn::Set(kTag, 'A'), hn::Set(kTag, ' '));
    range_ = hn::IfThenElse(at(layout.residue), hn::Set(kTag, 'Z' - 'A'),
                            hn::VecFromMask(kTag, hn::Not(hn::FirstN(kTag, layout.head))));
  }

  HWY_INLINE bool Next(const uint8_t* row) {
    const auto head = hn::LoadU(kTag, row);
    least_ = hn::Add(least_, step_);
    // One position in ten is read, and the others differ from it in their last digit.
    if (++position_ >= next_ten_) {
      if (NumberAt(row) != position_) return false;
      next_ten_ = position_ / 10 * 10 + 10;
      least_ = hn::IfThenElse(hn::FirstN(kTag, end_), head, least_);
    }
    return hn::AllBits0(kTag, Outside(head, least_, range_));
  }

 private:
  static constexpr hn::FixedTag<uint8_t, kMaxHead> kTag{};

  // 0 unless there are blanks and then digits.
  HWY_INLINE uint64_t NumberAt(const uint8_t* row) const {
    uint64_t number = 0;
    size_t i = 0;
    while (i < end_ && row[i] == ' ') ++i;
    for (; i < end_ && row[i] >= '0' && row[i] <= '9'; ++i) number = 10 * number + row[i] - '0';
    return i == end_ ? number : 0;
  }

  uint64_t position_, next_ten_ = 0;
  size_t end_;
  hn::Vec<decltype(kTag)> step_, least_, range_;
};

// What follows each row's scores, up to its LF: printable fields that end where one row's did.
// Each method reads from the byte before `tail` to kMaxTail after it.
class Tails {
 public:
  size_t size() const { return size_; }

  // Takes `tail` as that one row's. False unless it has a blank and then so many fields.
  HWY_INLINE bool Learn(const uint8_t* tail, size_t fields) {
    const std::string_view text(reinterpret_cast<const char*>(tail), kMaxTail);
    size_ = text.find('\n') + 1;
    size_t controls = text.substr(0, size_).ends_with("\r\n") ? 2 : 1;
    const auto blank = hn::Set(kTag, ' '), mark = hn::Set(kTag, '!');
    HWY_UNROLL(8)
    for (size_t at = 0; at < kMaxTail; at += hn::MaxLanes(kTag)) {
      const auto inside = hn::FirstN(kTag, std::max(size_, at) - at);
      const auto here = hn::LoadU(kTag, tail + at), next = hn::LoadU(kTag, tail + at + 1);
      const auto last = hn::And(hn::MaskedGt(inside, here, blank), hn::Le(next, blank));
      const auto fixed =
          hn::And(hn::Le(here, blank), hn::Or(hn::Gt(hn::LoadU(kTag, tail + at - 1), blank),
                                              hn::Lt(hn::Min(here, next), blank)));
      const auto least = hn::IfThenElse(fixed, here, hn::IfThenElse(last, mark, blank));
      const auto range = hn::IfThenZeroElse(fixed, hn::Sub(hn::Set(kTag, '~'), least));
      parts_[at / hn::MaxLanes(kTag)] = {
          least, hn::Or(range, hn::VecFromMask(kTag, hn::Not(inside))),
          hn::IfThenElseZero(hn::AndNot(hn::Or(last, fixed), inside), mark)};
      fields -= hn::CountTrue(kTag, last);
      controls -= hn::CountTrue(kTag, hn::MaskedLt(inside, here, blank));
    }
    return size_ > 0 && fields == 0 && controls == 0 && tail[0] <= ' ' && tail[-1] > ' ' &&
           Fit(tail);
  }

  HWY_INLINE bool Fit(const uint8_t* tail) const {
    auto faults = hn::Zero(kTag);
    HWY_UNROLL(8)
    for (const Part& part : parts_) {
      const auto here = hn::LoadU(kTag, tail), next = hn::LoadU(kTag, tail + 1);
      faults = hn::Or3(faults, Outside(here, part.least, part.range),
                       hn::SaturatedSub(hn::Min(here, part.runs_on), next));
      tail += hn::MaxLanes(kTag);
    }
    return hn::AllBits0(kTag, faults);
  }

 private:
  static constexpr hn::RebindToUnsigned<decltype(kBytes)> kTag{};
  struct Part {
    hn::Vec<decltype(kTag)> least, range;
    hn::Vec<decltype(kTag)> runs_on;  // '!' where a field may not end, and elsewhere 0.
  };

  size_t size_ = 0;
  Part parts_[kMaxTail / hn::MaxLanes(kTag)];
};

// Returns how many of `count` fields, from the first, are numbers from -99 to 99.
template <size_t kWidth>
HWY_INLINE size_t ReadScores(const int8_t* fields, size_t count, int8_t* scores) {
  const auto blank = hn::Set(kBytes, ' '), minus = hn::Set(kBytes, '-');
  const auto zero = hn::Set(kBytes, '0'), nine = hn::Set(kBytes, '9');
  for (size_t i = 0; i < count; i += hn::Lanes(kBytes)) {
    auto gap = blank, sign = blank, tens = blank, units = blank;
    if constexpr (kWidth == 3) {
      hn::LoadInterleaved3(kBytes, fields + kWidth * i, sign, tens, units);
    } else {
      hn::LoadInterleaved4(kBytes, fields + kWidth * i, gap, sign, tens, units);
    }
    const auto has_tens = hn::And(hn::Ge(tens, zero), hn::Le(tens, nine));
    const auto lead = hn::IfThenElse(has_tens, sign, tens);
    const auto negative = hn::Eq(lead, minus);
    const auto twice = hn::ShiftLeft<1>(hn::IfThenElseZero(has_tens, hn::Sub(tens, zero)));
    const auto value = hn::Add(hn::Sub(units, zero), hn::Add(hn::ShiftLeft<2>(twice), twice));
    hn::Store(hn::IfThenElse(negative, hn::Neg(value), value), kBytes, scores + i);
    const auto good = hn::And(
        hn::And(hn::And(hn::Ge(units, zero), hn::Le(units, nine)), hn::Eq(gap, blank)),
        hn::And(hn::Or(negative, hn::Eq(lead, blank)), hn::Or(has_tens, hn::Eq(sign, blank))));
    if (!hn::AllTrue(kBytes, good))
      return std::min(count, i + hn::FindKnownFirstTrue(kBytes, hn::Not(good)));
  }
  return count;
}

// Copies the fields of a row in which blastpgp has given some a fourth byte, a blank before -10 or
// less. Returns their end.
HWY_INLINE const uint8_t* CopyWidened(const uint8_t* from, int8_t* to) {
  for (int i = 0; i < kNumAminoAcids; ++i, from += 3, to += 3) {
    from += static_cast<int>(from[0] == ' ') & static_cast<int>(from[3] >= '0');
    std::memcpy(to, from, 3);
  }
  return from;
}

// The scores' bytes are set end to end, a block of rows at a time, so that they fill vectors.
template <size_t kWidth>
ScannedRows ScanBlocks(std::string_view text, const Layout layout, int64_t position,
                       int trailing_fields, Protein& protein) {
  constexpr size_t kRowBytes = kWidth * kNumAminoAcids;
  const size_t longest = layout.head + kRowBytes + kNumAminoAcids + kMaxTail;
  if (text.size() <= longest) return {};
  const auto* const first = reinterpret_cast<const uint8_t*>(text.data());
  const uint8_t* const limit = first + text.size() - longest;
  Heads heads(layout, position);
  Tails tails;
  if (!tails.Learn(first + layout.head + kRowBytes, trailing_fields)) return {};
  if (protein.scores.size() < kBlockRows * kNumAminoAcids) {
    const size_t likely =
        std::min<size_t>(text.size() / (layout.head + kRowBytes + tails.size()) + 2, 1024);
    protein.residues.reserve(likely);
    protein.scores.reserve(likely * kNumAminoAcids);
  }
  ScannedRows scanned;
  for (size_t rows = kBlockRows; rows == kBlockRows;) {
    HWY_ALIGN int8_t fields[kBlockRows * kRowBytes + kWidth * kMaxLanes];
    HWY_ALIGN int8_t scores[kBlockRows * kNumAminoAcids];
    std::array<char, kBlockRows> residues;
    std::array<const uint8_t*, kBlockRows + 1> starts;
    const size_t most = std::min(
        kBlockRows, kMaxResidues - std::min<size_t>(protein.residues.size(), kMaxResidues));
    const uint8_t* row = starts[0] = first + scanned.bytes;
    for (rows = 0; rows < most && row < limit && heads.Next(row); starts[++rows] = row) {
      residues[rows] = static_cast<char>(row[layout.residue]);
      int8_t* const to = fields + rows * kRowBytes;
      std::memcpy(to, row + layout.head, hwy::RoundUpTo(kRowBytes, 16));
      const uint8_t* tail = row + layout.head + kRowBytes;
      if (HWY_UNLIKELY(!tails.Fit(tail))) {
        if (kWidth == 3) tail = CopyWidened(row + layout.head, to);
        if (!tails.Fit(tail) && !tails.Learn(tail, trailing_fields)) break;
      }
      row = tail + tails.size();
    }
    std::memset(fields + rows * kRowBytes, ' ', kWidth * kMaxLanes);
    rows = ReadScores<kWidth>(fields, rows * kNumAminoAcids, scores) / kNumAminoAcids;
    protein.residues.append(residues.data(), rows);
    protein.scores.insert(protein.scores.end(), std::cbegin(scores),
                          std::cbegin(scores) + rows * kNumAminoAcids);
    scanned = {scanned.rows + static_cast<int>(rows), static_cast<size_t>(starts[rows] - first)};
  }
  return scanned;
}

ScannedRows ScanKernel(std::string_view text, int64_t position, int trailing_fields,
                       Protein& protein) {
  const std::optional<Layout> layout = GuessLayout(text);
  if (!layout) return {};
  return (layout->width == 3 ? ScanBlocks<3> : ScanBlocks<4>)(text, *layout, position,
                                                              trailing_fields, protein);
}

}  // namespace bilayer::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace bilayer {
HWY_EXPORT(ScanKernel);
ScannedRows ScanAlignedRows(std::string_view text, int64_t position, int trailing_fields,
                            Protein& protein) {
  return HWY_DYNAMIC_DISPATCH(ScanKernel)(text, position, trailing_fields, protein);
}
}  // namespace bilayer
#endif
