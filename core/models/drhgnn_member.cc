#include "core/models/drhgnn_member.h"

#include <ATen/ATen.h>

#include <algorithm>
#include <future>

#include "core/models/packed_drhgnn.h"

namespace bilayer {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(HgnnShape, k, layers, hidden, alpha, lambda,
                                                descriptors)

namespace {

Features GetFeatures(const Tensors& tensors, const std::string& name) {
  Features values;
  std::copy_n(Get(tensors, name, at::kFloat, {kNumFeatures}).const_data_ptr<float>(), kNumFeatures,
              values.begin());
  return values;
}

// The fewer neighbours a query has, the more it costs to miss one.
Search SearchFor(const HgnnShape& shape) {
  constexpr int64_t kFewestNeighbours = 40;
  return shape.k * std::ssize(shape.Descriptors()) >= kFewestNeighbours ? Search::kScreened
                                                                        : Search::kExhaustive;
}

class DrhgnnMember final : public Member {
 public:
  DrhgnnMember(const StoredMember& stored, const HgnnShape& shape, std::span<const Codes> codes,
               int classes, at::Device device)
      : scaler_{GetFeatures(stored.tensors, "scaler.mean"),
                GetFeatures(stored.tensors, "scaler.steps_per_unit")},
        ids_(stored.settings.at("reference_ids")),
        labels_(GetIndices(stored.tensors, "labels", {std::ssize(codes)}, classes)),
        references_(codes, shape, device,
                    {GetIndices(stored.tensors, "neighbours",
                                {std::ssize(shape.Descriptors()), std::ssize(codes), shape.k},
                                std::ssize(codes)),
                     Get(stored.tensors, "radii", at::kInt,
                         {std::ssize(shape.Descriptors()), std::ssize(codes)})}) {
    TORCH_CHECK(ids_.size() == codes.size() && shape.k < std::ssize(codes),
                "the references do not match their ids or K");
    auto indexing = std::async(std::launch::async, [&] {
      return std::make_unique<NeighbourIndex>(codes, shape.Descriptors(), SearchFor(shape));
    });
    Tensors weights = Convert(Group(stored.tensors, "weights"), device, at::kFloat);
    network_ = device.is_cpu() ? PackDrhgnn(shape, weights, references_.graph, codes)
                               : std::make_unique<FrozenDrhgnn>(shape, std::move(weights),
                                                                references_.graph, codes);
    index_ = indexing.get();
  }

  MemberScores Score(std::span<const Protein* const> proteins, bool with_nearest) const override {
    std::vector<Codes> codes;
    codes.reserve(proteins.size());
    for (const Protein* protein : proteins)
      codes.push_back(scaler_.Encode(Describe(protein->scores)));
    const std::vector<Placement> placements = references_.Place(*index_, codes);
    MemberScores scores{.logits =
                            network_->Logits(codes, references_.graph.Attach(placements)).cpu()};
    if (with_nearest) {
      for (const Placement& placement : placements) scores.nearest.push_back(Nearest(placement));
    }
    return scores;
  }

 private:
  // Distances in different descriptors do not compare, so ranks do: the K references that most
  // descriptors agree on, and among equals the one that some descriptor ranks highest.
  std::vector<NearReference> Nearest(const Placement& placement) const {
    const std::vector<Descriptor>& descriptors = index_->descriptors();
    const size_t k = placement.nearest.size() / descriptors.size();
    std::vector<int32_t> indices;
    std::vector<NearReference> nearest;
    for (size_t rank = 0; rank < k; ++rank) {
      for (size_t d = 0; d < descriptors.size(); ++d) {
        const int32_t index = placement.nearest[d * k + rank].index;
        const size_t slot = std::ranges::find(indices, index) - indices.begin();
        if (slot == indices.size()) {
          indices.push_back(index);
          nearest.push_back({.id = ids_[index], .type = labels_.const_data_ptr<int32_t>()[index]});
        }
        nearest[slot].descriptors.push_back(descriptors[d].name);
      }
    }
    std::ranges::stable_sort(nearest, std::greater(),
                             [](const NearReference& near) { return near.descriptors.size(); });
    nearest.resize(k);
    return nearest;
  }

  const Scaler scaler_;
  const std::vector<std::string> ids_;
  const at::Tensor labels_;
  const References references_;
  std::unique_ptr<const NeighbourIndex> index_;
  std::unique_ptr<const AttachingNetwork> network_;
};

}  // namespace

StoredMember StoreDrhgnn(const TrainedDrhgnn& trained) {
  StoredMember stored{
      .settings = {{"shape", trained.shape}, {"reference_ids", trained.ids}},
      .tensors = {
          {"scaler.mean", at::tensor(at::ArrayRef<float>(trained.scaler.mean))},
          {"scaler.steps_per_unit", at::tensor(at::ArrayRef<float>(trained.scaler.steps_per_unit))},
          {"codes", CodesView(trained.codes).clone()},
          {"labels", at::tensor(at::ArrayRef(trained.labels))},
          {"neighbours", trained.lists.neighbours},
          {"radii", trained.lists.radii}}};
  AddGroup(Convert(trained.weights, at::kCPU, at::kHalf), "weights", stored.tensors);
  return stored;
}

std::unique_ptr<Member> LoadDrhgnn(const MemberKind& kind, const StoredMember& stored, int classes,
                                   at::Device device) {
  const at::Tensor& codes = Get(stored.tensors, "codes", at::kChar, {-1, kNumFeatures});
  return std::make_unique<DrhgnnMember>(
      stored, ShapeOf(kind, stored.settings.at("shape")),
      std::span(static_cast<const Codes*>(codes.const_data_ptr()), codes.size(0)), classes, device);
}

}  // namespace bilayer
