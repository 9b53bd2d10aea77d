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

// One level. `load` gives each of `inputs` rows, from which `mean` is taken out, so that sums of
// squares lose no precision. `offset` is what the approximation then lacks.
template <class Load>
HWY_INLINE void Decompose(Load load, int inputs, Vec mean, Vec offset, const Columns& basis,
                          float* approximation, Vec* values) {
  const auto tap = [](float weight) HWY_ATTR { return hn::Set(kTag, weight * kRoot2 / 64); };
  const Vec start = hn::Mul(mean, tap(-64));
  Statistics lows = NoStatistics(), highs = lows;
  Vec* const cosines = values + 1;
  std::fill_n(cosines, kCosines, hn::Zero(kTag));
  // Output i is the filters' product with rows 2 i - 6 to 2 i + 1.
  Vec x0 = load(5), x1 = load(4), x2 = load(3), x3 = load(2), x4 = load(1), x5 = load(0);
  const float* const basis_start = basis[1];
  const std::ptrdiff_t stride = basis.stride();
  const auto add_run = [&](std::ptrdiff_t first, std::ptrdiff_t end, auto next) HWY_ATTR {
    Statistics run_lows = NoStatistics(), run_highs = run_lows;
    Vec run_cosines[kCosines] = {run_lows.sum, run_lows.sum, run_lows.sum, run_lows.sum};
    HWY_UNROLL(3)
    for (std::ptrdiff_t i = first; i < end; ++i) {
      const Vec x6 = next(2 * i), x7 = next(2 * i + 1);
      Vec low = hn::MulAdd(hn::Add(x0, x7), tap(3), start);
      low = hn::MulAdd(hn::Add(x1, x6), tap(-9), low);
      low = hn::MulAdd(hn::Add(x2, x5), tap(-7), low);
      low = hn::MulAdd(hn::Add(x3, x4), tap(45), low);
      hn::Store(low, kTag, approximation + i * kLanes);
      run_lows.Add(low);
      for (int k = 0; k < kCosines; ++k)
        run_cosines[k] =
            hn::MulAdd(low, hn::Set(kTag, basis_start[k * stride + i]), run_cosines[k]);
      // The high-pass filter is (0, 0, 1, -3, 3, -1, 0, 0) sqrt(2) / 8.
      run_highs.Add(hn::MulAdd(hn::Sub(x4, x3), hn::Set(kTag, 3), hn::Sub(x2, x5)));
      x0 = x2, x1 = x3, x2 = x4, x3 = x5, x4 = x6, x5 = x7;
    }
    lows.Add(run_lows);
    highs.Add(run_highs);
    for (int k = 0; k < kCosines; ++k) cosines[k] = hn::Add(cosines[k], run_cosines[k]);
  };
  const int inside = inputs / 2;
  for (int first = 0; first < inside; first += kRun)
    add_run(first, std::min(first + kRun, inside), load);
  // No level is shorter than the filter, so one reflection is enough.
  add_run(inside, basis.length(),
          [&](std::ptrdiff_t row) HWY_ATTR { return load(std::min(row, 2 * inputs - 1 - row)); });
  const auto count = static_cast<float>(basis.length());
  lows.Write(count, 1, offset, values + 5);
  highs.Write(count, kRoot2 / 8, hn::Zero(kTag), values + 9);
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
    Vec offset = hn::Mul(mean, hn::Set(kTag, kRoot2));
    Decompose([scores, column](std::ptrdiff_t row)
                  HWY_ATTR { return hn::ConvertTo(kTag, LoadScores(scores, row, column)); },
              LengthOf(scores), mean, offset, bases[0], approximations[0][0], values);
    for (int level = 1; level < kLevels; ++level) {
      offset = hn::Mul(offset, hn::Set(kTag, kRoot2));
      Decompose([from = approximations[1 - level % 2][0]](std::ptrdiff_t row)
                    HWY_ATTR { return hn::Load(kTag, from + row * kLanes); },
                bases[level - 1].length(), hn::Zero(kTag), offset, bases[level],
                approximations[level % 2][0], &values[level * kValuesPerLevel]);
    }
    HWY_ALIGN float lanes[kLevels * kValuesPerLevel][kLanes];
    for (int v = 0; v < kLevels * kValuesPerLevel; ++v) hn::Store(values[v], kTag, lanes[v]);
    for (; written < column + kLanes; ++written) {
      for (const auto& value : lanes) *out++ = value[written - column];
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
