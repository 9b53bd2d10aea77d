// Compares the sparse hypergraph with dense float64 matrices written straight from the formulas.

#include <ATen/ATen.h>

#include "core/io/labelled_proteins.h"
#include "core/models/model_file.h"
#include "core/models/packed_drhgnn.h"
#include "tests/support/placements.h"
#include "tests/support/proteins.h"
#include "tests/support/targets.h"

namespace bilayer {
namespace {

const HgnnShape kShape;
constexpr int kNumDescriptors = kDescriptors.size();

// [descriptors, rows of a, rows of b]. Exact: every sum is an integer below 2^53.
at::Tensor SquaredDistances(const at::Tensor& a, const at::Tensor& b) {
  std::vector<at::Tensor> parts;
  for (const Descriptor& part : kDescriptors) {
    const at::Tensor x = a.narrow(1, part.offset, part.size).to(at::kDouble);
    const at::Tensor y = b.narrow(1, part.offset, part.size).to(at::kDouble);
    parts.push_back(x.square().sum(1, true) + y.square().sum(1) - 2 * x.mm(y.t()));
  }
  return at::stack(parts);
}

// The K least of the last dimension, ties going to the lower index.
std::pair<at::Tensor, at::Tensor> Nearest(const at::Tensor& distances) {
  const auto [values, indices] = distances.sort(/*stable=*/true, -1, /*descending=*/false);
  return {values.narrow(-1, 0, kShape.k).clone(), indices.narrow(-1, 0, kShape.k).clone()};
}

std::pair<at::Tensor, at::Tensor> NearestOthers(const at::Tensor& codes) {
  at::Tensor distances = SquaredDistances(codes, codes);
  distances.diagonal(0, 1, 2).fill_(1e18);
  return Nearest(distances);
}

// H: [vertices, hyperedges], the neighbourhoods first and then the singletons.
at::Tensor Incidence(const at::Tensor& neighbours) {
  const at::Tensor singletons =
      at::eye(neighbours.size(1), at::kDouble).repeat({kNumDescriptors, 1, 1});
  return at::cat({singletons.scatter(2, neighbours, 1), singletons}).flatten(0, 1).t();
}

at::Tensor DenseG(const at::Tensor& incidence) {
  const at::Tensor scaled = incidence * incidence.sum(1, true).rsqrt();
  return (scaled / incidence.sum(0)).mm(scaled.t());
}

// The network, with none of the product's code. Records each layer's input in `states`.
at::Tensor DenseLogits(const Tensors& w, const at::Tensor& codes,
                       const std::function<at::Tensor(int, const at::Tensor&)>& g,
                       std::vector<at::Tensor>& states) {
  const auto linear = [&](const std::string& name, const at::Tensor& x) {
    return x.mm(w.at(name + ".weight").to(at::kDouble).t()) + w.at(name + ".bias");
  };
  const at::Tensor h0 = linear("input", codes.to(at::kDouble) / 24).relu();
  at::Tensor h = h0;
  for (int l = 1; l <= kShape.layers; ++l) {
    states.push_back(h);
    const at::Tensor z = (1 - kShape.alpha) * g(l - 1, h) + kShape.alpha * h0;
    const double b = std::log(kShape.lambda / l + 1);
    h = ((1 - b) * z + b * linear("layer" + std::to_string(l - 1), z)).relu();
  }
  return linear("output", h);
}

std::vector<Codes> RandomCodes(int64_t count) {
  std::vector<Codes> codes(count);
  // Few dimensions of variation, as in real data, so that queries join many hyperedges.
  CodesView(codes).copy_(
      (at::randn({count, 4}).mm(at::randn({4, kNumFeatures})) * 12).clamp(-127, 127));
  return codes;
}

Attachment Attach(const References& references, std::span<const Codes> codes,
                  std::span<const Codes> queries, Search search = Search::kExhaustive) {
  return references.graph.Attach(references.Place({codes, kShape.Descriptors(), search}, queries));
}

class OnDevice : public testing::TestWithParam<const char*> {
 protected:
  void SetUp() override {
    const absl::StatusOr<at::Device> chosen = ChooseDevice(GetParam());
    if (!chosen.ok()) GTEST_SKIP() << chosen.status().message();
    device_ = *chosen;
    at::manual_seed(1);
  }
  at::Device device_ = at::kCPU;
};
INSTANTIATE_TEST_SUITE_P(Hypergraph, OnDevice, testing::Values("cpu", "cuda"));

TEST_P(OnDevice, PropagationAndItsGradientEqualTheDenseProduct) {
  std::vector<Codes> codes = RandomCodes(60);
  std::fill_n(codes.begin(), 12, codes[20]);  // More twins than K.
  const References references(codes, kShape, device_);
  const at::Tensor g = DenseG(Incidence(NearestOthers(CodesView(codes)).second));
  const at::Tensor h = at::randn({60, 7}, device_).requires_grad_(),
                   upstream = at::randn({60, 7}, at::kDouble);
  const at::Tensor product = references.graph.Propagate(h).cpu().to(at::kDouble);
  (product * upstream).sum().backward();
  EXPECT_TRUE(product.allclose(g.mm(h.cpu().to(at::kDouble)), 0, 1e-5));
  EXPECT_TRUE(h.grad().cpu().to(at::kDouble).allclose(g.t().mm(upstream), 0, 1e-5));
}

TEST_P(OnDevice, AttachmentEqualsTheDenseRule) {
  constexpr int kSize = 150;
  const std::vector<Codes> all = RandomCodes(kSize + 30);
  const auto codes = std::span(all).first(kSize);
  const auto queries = std::span(all).subspan(kSize - 5);  // Five are references too.
  const Tensors weights = InitDrhgnn(kShape, 8);

  const auto [near_distances, neighbours] = NearestOthers(CodesView(codes));
  const at::Tensor incidence = Incidence(neighbours), g = DenseG(incidence);
  std::vector<at::Tensor> states, unused;
  DenseLogits(weights, CodesView(codes), [&](int, const at::Tensor& h) { return g.mm(h); }, states);

  const at::Tensor distances = SquaredDistances(CodesView(queries), CodesView(codes));
  const at::Tensor own = at::zeros_like(distances).scatter(2, Nearest(distances).second, 1).sum(0);
  const at::Tensor joined = distances.lt(near_distances.select(2, -1).unsqueeze(1))
                                .transpose(0, 1)
                                .flatten(1)
                                .to(at::kDouble);
  ASSERT_GT(joined.sum().item<double>(), 500);
  const at::Tensor scale = (10 + joined.sum(1, true)).rsqrt();
  const at::Tensor expected = DenseLogits(
      weights, CodesView(queries),
      [&](int l, const at::Tensor& h) {
        const at::Tensor theirs = states[l] * incidence.sum(1, true).rsqrt(), mine = h * scale;
        const at::Tensor edge_sums = incidence.narrow(1, 0, joined.size(1)).t().mm(theirs);
        return scale * ((own.mm(theirs) + 5 * mine) / (kShape.k + 1) + 5 * mine +
                        (joined.mm(edge_sums) + joined.sum(1, true) * mine) / (kShape.k + 2));
      },
      unused);

  const References references(codes, kShape, device_);
  const at::Tensor logits =
      FrozenDrhgnn(kShape, Convert(weights, device_, at::kFloat), references.graph, codes)
          .Logits(queries, Attach(references, codes, queries));
  EXPECT_LT((logits.cpu() - expected).abs().max().item<double>(), 1e-4);
}

TEST(PackedDrhgnn, EqualsSinglePrecisionToWithinItsRoundingOnEveryTarget) {
  at::manual_seed(1);
  const std::vector<Codes> all = RandomCodes(90);
  const auto codes = std::span(all).first(70), queries = std::span(all).last(23);
  const References references(codes, kShape, at::kCPU);
  const Attachment attachment = Attach(references, codes, queries);
  for (const MemberKind& kind : {kDrhgnn, kHgnn, kHgnnResidual, kHgnnIdentity}) {
    const HgnnShape shape = ShapeOf(kind, {.layers = kind.name == kHgnn.name ? 3 : 8,
                                           .hidden = kind.name == kDrhgnn.name ? 128 : 37});
    const Tensors weights = InitDrhgnn(shape, 5);
    const at::Tensor expected =
        FrozenDrhgnn(shape, weights, references.graph, codes).Logits(queries, attachment);
    ForEachTarget([&](const char* target) {
      const at::Tensor logits =
          PackDrhgnn(shape, weights, references.graph, codes)->Logits(queries, attachment);
      EXPECT_LT((logits - expected).abs().max().item<double>(),
                0.01 * expected.abs().max().item<double>())
          << kind.name << ' ' << target;
    });
  }
}

// The yardstick: the query becomes a vertex, evicts the farthest member of each hyperedge that it
// enters, and every degree and state is computed again.
int64_t InsertAndRecompute(const Tensors& weights, const at::Tensor& x,
                           const at::Tensor& near_distances, const at::Tensor& neighbours,
                           const at::Tensor& to_query) {
  const at::Tensor candidates = at::cat({near_distances, to_query.transpose(1, 2)}, 2);
  const at::Tensor ids =
      at::cat({neighbours, at::full_like(neighbours.narrow(2, 0, 1), neighbours.size(1))}, 2);
  const Hypergraph graph(
      at::cat({ids.gather(2, Nearest(candidates).second), Nearest(to_query).second}, 1), at::kCPU);
  const auto propagate = [&](const at::Tensor& h) { return graph.Propagate(h); };
  return DrhgnnForward(kShape, weights, x, propagate)[-1].argmax().item<int64_t>();
}

// The shipped DRHGNN, and Dataset 1's test set.
class Shipped : public testing::Test {
 protected:
  void SetUp() override {
    if (BenchmarkData().empty()) GTEST_SKIP() << "needs the benchmark data";
    stored_ = Group(ReadModelFile(ShippedModelPath()).value().tensors, "drhgnn");
    Scaler scaler;
    at::from_blob(scaler.mean.data(), {kNumFeatures}).copy_(stored_.at("scaler.mean"));
    at::from_blob(scaler.steps_per_unit.data(), {kNumFeatures})
        .copy_(stored_.at("scaler.steps_per_unit"));
    codes_.resize(stored_.at("codes").size(0));
    CodesView(codes_).copy_(stored_.at("codes"));
    const LabelledProteins test =
        ReadLabelledProteins({BenchmarkData() / "dataset1/test.tsv"}).value();
    for (const LabelledProtein& one : test.proteins)
      test_.push_back(scaler.Encode(Describe(one.protein.scores)));
  }

  References StoredReferences() const {
    return {codes_, kShape, at::kCPU, {stored_.at("neighbours"), stored_.at("radii")}};
  }

  Tensors stored_;
  std::vector<Codes> codes_, test_;
};

TEST_F(Shipped, ScreeningMissesHardlyANeighbour) {
  const auto place = [&](Search search) {
    return StoredReferences().Place({codes_, kShape.Descriptors(), search}, test_);
  };
  const double missed = ShareMissed(place(Search::kExhaustive), place(Search::kScreened));
  std::cout << 100 * missed << "% are missed\n";
  EXPECT_LT(missed, 0.0005);
}

TEST_F(Shipped, AttachmentGivesTheSameClassAsInsertAndRecompute) {
  constexpr size_t kProteins = 300;
  const std::vector<Codes>& codes = codes_;
  const Tensors weights = Convert(Group(stored_, "weights"), at::kCPU, at::kFloat);
  const References references = StoredReferences();
  const auto network = PackDrhgnn(kShape, weights, references.graph, codes);
  const auto [near_distances, neighbours] = NearestOthers(CodesView(codes));
  ASSERT_TRUE(neighbours.equal(stored_.at("neighbours").to(at::kLong)));
  const at::Tensor x = at::cat({CodesAs(codes, at::kCPU), at::zeros({1, kNumFeatures})});

  std::vector<Codes> queries(kProteins);
  for (size_t i = 0; i < kProteins; ++i) queries[i] = test_[i * test_.size() / kProteins];
  const at::Tensor query_x = CodesAs(queries, at::kCPU);
  const at::Tensor attached =
      network->Logits(queries, Attach(references, codes, queries, Search::kScreened)).argmax(1);
  const at::Tensor distances = SquaredDistances(CodesView(queries), CodesView(codes));
  int same = 0;
  for (int64_t i = 0; i < query_x.size(0); ++i) {
    x[-1].copy_(query_x[i]);
    const int64_t type =
        InsertAndRecompute(weights, x, near_distances, neighbours, distances.narrow(1, i, 1));
    same += type == attached[i].item<int64_t>() ? 1 : 0;
  }
  std::cout << same << " of " << kProteins << " agree\n";
  EXPECT_GE(same, 0.985 * kProteins);
}

}  // namespace
}  // namespace bilayer
