#include "core/training/dataset.h"

#include <xxhash.h>

#include <algorithm>
#include <array>
#include <map>
#include <random>

#include "absl/container/flat_hash_map.h"
#include "absl/strings/str_cat.h"

namespace bilayer {
namespace {

constexpr int kHoldOutOneIn = 5;
constexpr int kTinyClass = 10;

std::string_view ScoreBytes(const Protein& protein) {
  return {reinterpret_cast<const char*>(protein.scores.data()), protein.scores.size()};
}

std::vector<std::string> FindClasses(const std::vector<LabelledProtein>& proteins,
                                     const Report& report) {
  static constexpr auto kStandard = std::to_array<std::string_view>(
      {"single-pass-1", "single-pass-2", "single-pass-3", "single-pass-4", "multi-pass",
       "lipid-anchor", "gpi-anchor", "peripheral"});
  std::map<std::string, int> counts;
  for (const LabelledProtein& one : proteins) ++counts[one.label];
  std::vector<std::string> classes;
  for (const auto& [name, count] : counts) {
    classes.push_back(name);
    if (count < kTinyClass) {
      report(absl::StrCat("warning: tiny class: '", name, "' has only ", count,
                          " proteins, too few to learn well"));
    }
  }
  std::ranges::stable_sort(
      classes, {}, [](const std::string& name) { return std::ranges::find(kStandard, name); });
  return classes;
}

void ReportTwins(const std::vector<LabelledProtein>& proteins, const Report& report) {
  absl::flat_hash_map<std::string_view, const LabelledProtein*> first;
  for (const LabelledProtein& one : proteins) {
    const LabelledProtein& twin = *first.emplace(one.protein.residues, &one).first->second;
    if (twin.label != one.label) {
      report(absl::StrCat("warning: conflicting labels: ", twin.id, " (", twin.label, ") and ",
                          one.id, " (", one.label, ") have the same sequence; both are kept"));
    }
  }
}

}  // namespace

Examples Dataset::All() const {
  Examples all;
  for (const Example& example : examples) all.push_back(&example);
  return all;
}

std::string Dataset::Fingerprint() const {
  uint64_t hash = 0;
  const auto add = [&](std::string_view bytes) {
    hash = XXH3_64bits_withSeed(bytes.data(), bytes.size(), hash);
  };
  for (const std::string& name : classes) add(name);
  for (const Example& example : examples) {
    add(absl::StrCat(example.id, " ", example.type, " ", example.protein.residues));
    add(ScoreBytes(example.protein));
  }
  return absl::StrCat(absl::Hex(hash, absl::kZeroPad16));
}

absl::StatusOr<Dataset> MakeDataset(LabelledProteins set, const Report& report) {
  for (const absl::Status& cause : set.left_out)
    report(absl::StrCat("warning: left out: ", cause.message()));
  ReportTwins(set.proteins, report);
  Dataset dataset{.classes = FindClasses(set.proteins, report)};
  if (dataset.classes.size() < 2) {
    return absl::InvalidArgumentError(
        absl::StrCat("training needs at least two classes, and the usable proteins have ",
                     dataset.classes.size()));
  }
  for (LabelledProtein& one : set.proteins) {
    const auto type = std::ranges::find(dataset.classes, one.label) - dataset.classes.begin();
    dataset.examples.push_back({std::move(one.id), std::move(one.protein), static_cast<int>(type)});
  }
  return dataset;
}

Split HoldOut(const Examples& examples, uint64_t seed) {
  Examples shuffled = examples;
  std::ranges::shuffle(shuffled, std::mt19937_64(seed));
  std::map<int, int> seen;
  Split split;
  for (const Example* example : shuffled) {
    (++seen[example->type] % kHoldOutOneIn == 0 ? split.held_out : split.kept).push_back(example);
  }
  return split;
}

}  // namespace bilayer
