#include "core/models/homology_member.h"

#include <ATen/ATen.h>

#include <algorithm>

#include "core/features/homology_index.h"

namespace bilayer {
namespace {

constexpr int kChanceScore = 30;
// Codes are stored as base-22 digits, least significant first, seven to a 32-bit word.
constexpr uint32_t kBase = HomologyIndex::kEnd + 1;
constexpr size_t kDigits = 7;

class HomologyMember final : public Member {
 public:
  HomologyMember(HomologyIndex index, int classes) : index_(std::move(index)), classes_(classes) {}

  MemberScores Score(std::span<const Protein* const> proteins,
                     bool /*with_nearest*/) const override {
    const at::Tensor best = at::full({std::ssize(proteins), classes_}, kChanceScore, at::kInt);
    int* row = best.data_ptr<int>();
    for (const Protein* protein : proteins) {
      index_.Search(protein->residues, {row, row + classes_});
      row += classes_;
    }
    const at::Tensor logits = best.div(kChanceScore).log();
    return {.logits = logits, .gate = logits.amax(1)};
  }

 private:
  const HomologyIndex index_;
  const int classes_;
};

}  // namespace

StoredMember StoreHomology(std::span<const std::string_view> sequences,
                           std::span<const int32_t> types) {
  std::vector<uint8_t> codes;
  for (const std::string_view residues : sequences) HomologyIndex::Encode(residues, codes);
  std::vector<uint32_t> words((codes.size() + kDigits - 1) / kDigits);
  for (size_t i = codes.size(); i-- > 0;)
    words[i / kDigits] = words[i / kDigits] * kBase + codes[i];
  return {
      .tensors = {{"sequences", at::from_blob(words.data(), {std::ssize(words)}, at::kInt).clone()},
                  {"labels", at::tensor(at::ArrayRef(types.data(), types.size()))}}};
}

std::unique_ptr<Member> LoadHomology(const StoredMember& stored, int classes) {
  const at::Tensor& words = Get(stored.tensors, "sequences", at::kInt, {-1});
  std::vector<uint8_t> codes;
  codes.reserve(words.numel() * kDigits);
  for (uint32_t word : std::span(words.const_data_ptr<int32_t>(), words.numel())) {
    for (size_t i = 0; i < kDigits; ++i, word /= kBase) codes.push_back(word % kBase);
  }
  while (!codes.empty() && codes.back() != HomologyIndex::kEnd) codes.pop_back();
  const at::Tensor& labels = GetIndices(stored.tensors, "labels",
                                        {std::ranges::count(codes, HomologyIndex::kEnd)}, classes);
  const int32_t* const types = labels.const_data_ptr<int32_t>();
  return std::make_unique<HomologyMember>(HomologyIndex(codes, {types, types + labels.numel()}),
                                          classes);
}

}  // namespace bilayer
