// DWT: four levels of the bior3.3 wavelet transform of each column, with symmetric extension. A
// level gives the approximation's five lowest DCT frequencies, then the minimum, maximum, mean and
// standard deviation of the approximation and of the detail.

#include "core/features/columns.h"
#include "core/io/protein.h"

// clang-format off
#define HWY_TARGET_INCLUDE "core/features/dwt.cc"
#include "hwy/foreach_target.h"
#include "core/features/vector_math-inl.h"
// clang-format on

HWY_BEFORE_NAMESPACE();
namespace bilayer::features::HWY_NAMESPACE {

constexpr int kLevels = 4;
constexpr int kTaps = 8;
constexpr int kValuesPerLevel = 13;
constexpr int kCosines = 4;
constexpr float kRoot2 = std::numbers::sqrt2_v<float>;
constexpr float kGain = kRoot2 / 4;

// Each lane has a column of its own, so the filters need no shuffles and the statistics no sums
// across lanes.
struct Statistics {
  HWY_INLINE void Add(Vec v) {
    least = hn::Min(least, v);
    most = hn::Max(most, v);
    sum = hn::Add(sum, v);
    squares = hn::MulAdd(v, v, squares);
  }
  HWY_INLINE void Add(const Statistics& more) {
    least = hn::Min(least, more.least);
    most = hn::Max(most, more.most);
    sum = hn::Add(sum, more.sum);
    squares = hn::Add(squares, more.squares);
  }

  // Writes the four values of `count` numbers that are each `scale` times what was added, plus
  // `offset`.
  HWY_INLINE void Write(float count, float scale, Vec offset, Vec* out) const {
    const Vec times = hn::Set(kTag, scale), mean = hn::Mul(sum, hn::Set(kTag, 1 / count));
    const Vec spread = hn::ZeroIfNegative(hn::NegMulAdd(sum, mean, squares));
    out[0] = hn::MulAdd(least, times, offset);
    out[1] = hn::MulAdd(most, times, offset);
    out[2] = hn::MulAdd(mean, times, offset);
    out[3] = hn::Mul(hn::Sqrt(hn::Mul(spread, hn::Set(kTag, 1 / (count - 1)))), times);
  }

  Vec least, most, sum, squares;
};

HWY_INLINE Statistics NoStatistics() {
  return {hn::Inf(kTag), hn::Neg(hn::Inf(kTag)), hn::Zero(kTag), hn::Zero(kTag)};
}

// One level. `load` gives each of `inputs` rows in units of `scale` / kGain, and the approximation
// is left in units of `scale`. It is measured from `offset`, as the rows are from `mean`, so that
// sums of squares lose no precision.
//
// Output i is the filters' product with rows 2 i - 6 to 2 i + 1. Of the middle four, let
// d = (1, -3, 3, -1) and s = (-1, 3, 3, -1). The detail is then d sqrt(2) / 8, and the
// approximation is kGain (s + 3 / 16 (the last output's d less the next one's)).
template <class Load>
HWY_INLINE void Decompose(Load load, int inputs, Vec mean, float scale, Vec offset,
                          const Columns& basis, float* approximation, Vec* values) {
  const Vec three = hn::Set(kTag, 3), start = hn::Mul(mean, hn::Set(kTag, -4));
  Statistics lows = NoStatistics(), highs = lows;
  Vec* const cosines = values + 1;
  std::fill_n(cosines, kCosines, hn::Zero(kTag));
  Vec d = hn::Zero(kTag), last_d = d, s = d, rising = d;
  // Takes two more rows, and returns the approximation that they complete.
  const auto advance = [&](Vec even, Vec odd) HWY_ATTR {
    const Vec falling = hn::MulSub(even, three, odd), next_d = hn::Sub(falling, rising);
    const Vec low = hn::MulAdd(hn::Sub(last_d, next_d), hn::Set(kTag, 3.0F / 16), s);
    last_d = d;
    d = next_d;
    s = hn::Add(hn::Add(rising, start), falling);
    rising = hn::MulSub(odd, three, even);
    return low;
  };
  for (int row = 5; row > 0; row -= 2) advance(load(row), load(row - 1));
  const float* const basis_start = basis[1];
  const std::ptrdiff_t stride = basis.stride();
  const auto add_run = [&](std::ptrdiff_t first, std::ptrdiff_t end, auto next) HWY_ATTR {
    Statistics run_lows = NoStatistics(), run_highs = run_lows;
    Vec run_cosines[kCosines] = {run_lows.sum, run_lows.sum, run_lows.sum, run_lows.sum};
    HWY_UNROLL(2)
    for (std::ptrdiff_t i = first; i < end; ++i) {
      run_highs.Add(d);
      const Vec low = advance(next(2 * i), next(2 * i + 1));
      hn::Store(low, kTag, approximation + i * kLanes);
      run_lows.Add(low);
      for (int k = 0; k < kCosines; ++k)
        run_cosines[k] =
            hn::MulAdd(low, hn::Set(kTag, basis_start[k * stride + i]), run_cosines[k]);
    }
    lows.Add(run_lows);
    highs.Add(run_highs);
    for (int k = 0; k < kCosines; ++k)
      cosines[k] = hn::MulAdd(run_cosines[k], hn::Set(kTag, scale), cosines[k]);
  };
  const int inside = inputs / 2;
  for (int first = 0; first < inside; first += kRun)
    add_run(first, std::min(first + kRun, inside), load);
  // No level is shorter than the filter, so one reflection is enough.
  add_run(inside, basis.length(),
          [&](std::ptrdiff_t row) HWY_ATTR { return load(std::min(row, 2 * inputs - 1 - row)); });
  const auto count = static_cast<float>(basis.length());
  lows.Write(count, scale, offset, values + 5);
  highs.Write(count, scale / 2, hn::Zero(kTag), values + 9);
  values[0] = hn::Mul(values[7], hn::Set(kTag, std::sqrt(count)));
}

void DwtKernel(Scores scores, const Means& means, Memory& memory, float* out) {
  int length = LengthOf(scores);
  const auto next_basis = [&] {
    length = (length + kTaps - 1) / 2;
    return DctBasis<1 + kCosines>(length, length, memory);
  };
  const std::array<Columns, kLevels> bases = {next_basis(), next_basis(), next_basis(),
                                              next_basis()};
  // The levels take turns at these.
  std::array approximations = {Columns(1, bases[0].length() * kLanes, memory),
                               Columns(1, bases[1].length() * kLanes, memory)};
  int written = 0;
  AcrossRow([&](int column) HWY_ATTR {
    Vec values[kLevels * kValuesPerLevel];
    const Vec mean = hn::LoadU(kTag, &means[column]);
    float scale = kGain;
    Vec offset = hn::Mul(mean, hn::Set(kTag, kRoot2));
    Decompose([scores, column](std::ptrdiff_t row)
                  HWY_ATTR { return hn::ConvertTo(kTag, LoadScores(scores, row, column)); },
              LengthOf(scores), mean, scale, offset, bases[0], approximations[0][0], values);
    for (int level = 1; level < kLevels; ++level) {
      scale *= kGain;
      offset = hn::Mul(offset, hn::Set(kTag, kRoot2));
      Decompose([from = approximations[1 - level % 2][0]](std::ptrdiff_t row)
                    HWY_ATTR { return hn::Load(kTag, from + row * kLanes); },
                bases[level - 1].length(), hn::Zero(kTag), scale, offset, bases[level],
                approximations[level % 2][0], &values[level * kValuesPerLevel]);
    }
    // A column's values leave their lane four at a time.
    HWY_ALIGN float quads[kLevels * kValuesPerLevel / 4][kLanes][4];
    for (const Vec* v = values; auto& quad : quads) {
      hn::StoreInterleaved4(v[0], v[1], v[2], v[3], kTag, quad[0]);
      v += 4;
    }
    for (; written < column + kLanes; ++written) {
      for (const auto& quad : quads) out = std::copy_n(quad[written - column], 4, out);
    }
  });
}

}  // namespace bilayer::features::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace bilayer::features {
HWY_EXPORT(DwtKernel);
void Dwt(Scores scores, const Means& means, Memory& memory, float* out) {
  HWY_DYNAMIC_DISPATCH(DwtKernel)(scores, means, memory, out);
}
}  // namespace bilayer::features
#endif
