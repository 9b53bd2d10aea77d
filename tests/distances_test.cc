#include <algorithm>
#include <numeric>
#include <random>

#include "core/hypergraph/neighbour_index.h"
#include "core/hypergraph/packed_rows.h"
#include "tests/support/placements.h"
#include "tests/support/proteins.h"
#include "tests/support/targets.h"

namespace bilayer {
namespace {

const std::vector<Descriptor> kAll(kDescriptors.begin(), kDescriptors.end());

// Values from `least` to `most`.
std::vector<Codes> RandomCodes(int count, int least, int most, uint64_t seed) {
  std::mt19937_64 random(seed);
  std::vector<Codes> rows(count);
  for (Codes& row : rows) {
    for (int8_t& code : row)
      code = static_cast<int8_t>(std::uniform_int_distribution(least, most)(random));
  }
  return rows;
}

int64_t SlowDistance(const Codes& a, const Codes& b, const Descriptor& part) {
  int64_t sum = 0;
  for (int i = part.offset; i < part.offset + part.size; ++i)
    sum += int64_t{a[i] - b[i]} * (a[i] - b[i]);
  return sum;
}

TEST(Distances, EqualInt64OnEveryTarget) {
  std::vector<Codes> rows = RandomCodes(71, -128, 127, 1);
  // These overflow instructions that add pairs of products in 16 bits.
  rows[0].fill(127);
  rows[1].fill(-128);
  rows[2].fill(-127);
  std::vector<int32_t> backwards(rows.size());
  std::iota(backwards.rbegin(), backwards.rend(), 0);
  for (const Descriptor& part : kDescriptors) {
    const Points points = PointsOf(rows, part.offset, part.size);
    const PackedPoints for_distances(points, Measure::kSquaredDistance),
        for_dots(points, Measure::kDot);
    const PointRows one_by_one(points);
    const size_t width = for_dots.width();
    ForEachTarget([&](const char* target) {
      for (const size_t count : {1, 2, 3, 7, 71}) {
        std::vector<int32_t> distances(count * width), dots(count * width), chosen(rows.size());
        for_distances.Compare(points.Some(0, count), distances.data());
        for_dots.Compare(points.Some(0, count), dots.data());
        for (size_t q = 0; q < count; ++q) {
          one_by_one.SquaredDistances(points[q], backwards, chosen.data());
          for (size_t p = 0; p < rows.size(); ++p) {
            const int64_t distance = SlowDistance(rows[q], rows[p], part);
            ASSERT_EQ(distances[q * width + p], distance) << target;
            ASSERT_EQ(chosen[backwards[p]], distance) << target;
            ASSERT_EQ(dots[q * width + p],
                      std::inner_product(points[q], points[q] + part.size, points[p], 0))
                << target;
          }
          ASSERT_GE(distances[(q + 1) * width - 1], PackedPoints::kFar) << target;
        }
      }
    });
  }
}

TEST(NeighbourIndex, BreaksTiesByIndexAndJoinsOnlyStrictlyInside) {
  constexpr int kSize = 101;
  // Zeros and ones make many equal distances.
  const std::vector<Codes> references = RandomCodes(kSize, 0, 1, 2),
                           queries = RandomCodes(75, 0, 1, 3);
  std::vector<int32_t> radii;
  for (const Descriptor& part : kDescriptors) radii.insert(radii.end(), kSize, part.size / 2);
  const NeighbourIndex index(references, kAll, Search::kExhaustive);

  for (const int k : {1, 8, 40, kSize}) {
    std::vector<Placement> expected(queries.size());
    for (size_t q = 0; q < queries.size(); ++q) {
      for (int d = 0; d < std::ssize(kAll); ++d) {
        std::vector<Neighbour> all;
        for (int r = 0; r < kSize; ++r) {
          all.push_back(
              {static_cast<int32_t>(SlowDistance(queries[q], references[r], kAll[d])), r});
          if (all.back().distance < kAll[d].size / 2) expected[q].joined.push_back(d * kSize + r);
        }
        std::ranges::sort(all);
        expected[q].nearest.insert(expected[q].nearest.end(), all.begin(), all.begin() + k);
      }
    }
    ForEachTarget([&](const char* target) {
      ASSERT_EQ(index.Place(queries, k, radii), expected) << target << k;
    });
  }
}

// Families of ten, which differ along a few directions and by a little noise, as proteins do.
std::vector<Codes> Families(int count, uint64_t seed) {
  const std::vector<Codes> directions = RandomCodes(12, -12, 12, 4);
  std::vector<Codes> rows = RandomCodes(count, -4, 4, seed);
  for (int row = 0; row < count; ++row) {
    std::mt19937 family(row / 10);
    for (const Codes& direction : directions) {
      const int weight = static_cast<int>(family() % 3) - 1;
      for (int i = 0; i < kNumFeatures; ++i)
        rows[row][i] =
            static_cast<int8_t>(std::clamp(rows[row][i] + weight * direction[i], -127, 127));
    }
  }
  return rows;
}

TEST(NeighbourIndex, ScreeningFindsTheSameNeighboursInAnyBatch) {
  const std::vector<Codes> references = Families(1100, 5);
  std::vector<Codes> queries = Families(1300, 6);
  queries.erase(queries.begin(), queries.begin() + 1050);  // Most are of new families.
  queries.insert(queries.end(), {references[7], Codes{}, RandomCodes(1, 126, 127, 7)[0]});
  std::vector<int32_t> radii;
  for (const Descriptor& part : kDescriptors)
    radii.insert(radii.end(), references.size(), 150 * part.size);
  const auto expected =
      NeighbourIndex(references, kAll, Search::kExhaustive).Place(queries, 8, radii);
  ASSERT_FALSE(expected[0].joined.empty());
  ForEachTarget([&](const char* target) {
    const NeighbourIndex index(references, kAll, Search::kScreened);
    const std::vector<Placement> found = index.Place(queries, 8, radii);
    EXPECT_LE(ShareMissed(expected, found), 0.001) << target;
    for (size_t q = 0; q < queries.size(); q += 9)
      ASSERT_EQ(index.Place({&queries[q], 1}, 8, radii)[0], found[q]) << target;
  });
}

TEST(NeighbourIndex, ScreensReferencesThatAreAllAlike) {
  for (const Codes& reference : {Codes{}, RandomCodes(1, -127, 127, 8)[0]}) {
    const std::vector<Codes> references(1000, reference),
        queries = {reference, RandomCodes(1, -127, 127, 9)[0]};
    EXPECT_EQ(NeighbourIndex(references, kAll, Search::kScreened).Place(queries, 8, {}),
              NeighbourIndex(references, kAll, Search::kExhaustive).Place(queries, 8, {}));
  }
}

TEST(PackedRows, SumsToWithinItsRoundingOnEveryTarget) {
  constexpr size_t kRows = 9, kWidth = 70;
  std::mt19937 random(10);
  std::vector<std::array<float, kWidth>> table(kRows);
  for (auto& row : std::span(table).subspan(1)) {  // The first is zeros.
    for (float& value : row) value = std::uniform_real_distribution<float>(-1, 1)(random);
  }
  const std::vector<int64_t> rows = {3, 0, 8, 8, 1, 5, 2}, starts = {0, 6, 6};
  const std::vector<float> weights = {1, 1, 0.5F, -1, 1, 0.25F, 1};
  ForEachTarget([&](const char* target) {
    PackedRows packed(kRows, kWidth);
    for (size_t row = 0; row < kRows; ++row) packed.Set(row, table[row].data());
    std::vector<float> sums(3 * kWidth, 7);
    packed.Sum(rows, starts, weights.data(), sums.data());
    for (size_t i = 0; i < kWidth; ++i) {
      float first = 0;
      for (size_t r = 0; r < 6; ++r) first += weights[r] * table[rows[r]][i];
      ASSERT_NEAR(sums[i], first, 4.0 / 254) << target;
      ASSERT_EQ(sums[kWidth + i], 0) << target;
      ASSERT_NEAR(sums[2 * kWidth + i], table[2][i], 1.0 / 254) << target;
    }
  });
}

}  // namespace
}  // namespace bilayer
