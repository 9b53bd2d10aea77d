// ToColumns(): turns a profile's rows of bytes into columns of floats.

#include "core/features/columns.h"

// clang-format off
#define HWY_TARGET_INCLUDE "core/features/columns.cc"
#include "hwy/foreach_target.h"
#include "core/features/vector_math-inl.h"
// clang-format on

HWY_BEFORE_NAMESPACE();
namespace bilayer::features::HWY_NAMESPACE {

// Scores move in words of four, five to a row. Five vectors of words hold a row for each lane, and
// since 5 is odd, the words at one place in those rows are all in different lanes.
Columns ToColumnsKernel(Scores scores, Memory& memory) {
  constexpr int kWords = kNumAminoAcids / 4;
  const hn::Repartition<int8_t, Tag> bytes;
  struct Shuffle {
    HWY_ALIGN int32_t places[kWords][kLanes];  // Of each vector's words in their rows.
    HWY_ALIGN int32_t lanes[kWords][kLanes];   // That each row's word at a place is in.
  };
  static constexpr Shuffle kShuffle = [] {
    Shuffle shuffle{};
    for (int word = 0; word < kWords * kLanes; ++word) {
      shuffle.places[word / kLanes][word % kLanes] = word % kWords;
      shuffle.lanes[word % kWords][word / kWords] = word % kLanes;
    }
    return shuffle;
  }();

  Columns columns(kNumAminoAcids, LengthOf(scores), memory);
  std::array<int8_t, kLanes * kNumAminoAcids> last_rows{};
  for (int i = 0; i < columns.length(); i += kLanes, scores = scores.subspan(last_rows.size())) {
    if (scores.size() < last_rows.size()) {
      std::ranges::copy(scores, last_rows.begin());
      scores = last_rows;
    }
    const auto load = [&](std::ptrdiff_t v) HWY_ATTR {
      return hn::BitCast(kIntegers, hn::LoadU(bytes, &scores[4 * v * kLanes]));
    };
    for (int place = 0; place < kWords; ++place) {
      auto words = load(0);
      for (int v = 1; v < kWords; ++v) {
        words = hn::IfThenElse(
            hn::Eq(hn::Load(kIntegers, kShuffle.places[v]), hn::Set(kIntegers, place)), load(v),
            words);
      }
      words = hn::TableLookupLanes(words, hn::SetTableIndices(kIntegers, kShuffle.lanes[place]));
      for (int c = 0; c < 4; ++c) {
        hn::Store(hn::ConvertTo(kTag, hn::ShiftRight<24>(hn::ShiftLeftSame(words, 24 - 8 * c))),
                  kTag, columns[4 * place + c] + i);
      }
    }
  }
  return columns;
}

}  // namespace bilayer::features::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace bilayer::features {
HWY_EXPORT(ToColumnsKernel);
Columns ToColumns(Scores scores, Memory& memory) {
  return HWY_DYNAMIC_DISPATCH(ToColumnsKernel)(scores, memory);
}
}  // namespace bilayer::features
#endif
