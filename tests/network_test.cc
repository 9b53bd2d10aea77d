// The networks' parts against examples small enough to work by hand, and the CPU kernel against
// LibTorch.

#include <ATen/ATen.h>
#include <ATen/Parallel.h>

#include <cmath>
#include <thread>

#include "core/hypergraph/hypergraph.h"
#include "core/hypergraph/parallel.h"
#include "core/models/bilstm.h"
#include "core/models/capsnet.h"
#include "core/models/conv_member.h"
#include "core/models/conv_net.h"
#include "core/models/drhgnn.h"
#include "core/models/model_file.h"
#include "tests/support/proteins.h"
#include "tests/support/targets.h"

namespace bilayer {
namespace {

at::Tensor Floats(const std::vector<float>& values, at::IntArrayRef shape = {-1}) {
  return at::tensor(values).view(shape);
}

MATCHER_P(Holds, values, "") {
  *result_listener << arg;
  return arg.flatten().allclose(Floats(values), 0, 1e-4);
}
auto Near(const std::vector<float>& values) { return Holds(values); }

TEST(CapsNet, SquashKeepsTheDirectionAndBoundsTheLength) {
  EXPECT_THAT(Squash(Floats({3, 4, 0, 0, 0, -1}, {3, 2})),
              Near({0.6F * 25 / 26, 0.8F * 25 / 26, 0, 0, 0, -0.5F}));
}

TEST(CapsNet, RoutingFavoursTheClassThatAgrees) {
  // Capsules 1 and 1 predict 2 and 2 for the first class, and 1 and 1 for the second.
  const at::Tensor primary = Floats({1, 1}, {1, 1, 2, 1}), matrices = Floats({2, 1}, {1, 2, 1, 1});
  // Even couplings give the sums 2 and 1.
  EXPECT_THAT(RouteCapsules({{primary, matrices}}, 1), Near({0.8F, 0.5F}));
  // The agreements 1.6 and 0.5 give the couplings 0.7503 and 0.2497, so the sums 3.001 and 0.4995.
  EXPECT_THAT(RouteCapsules({{primary, matrices}}, 2), Near({0.90006F, 0.19967F}));
  // They grow to 3.4001 and 0.6997, so the sums are 3.7482 and 0.1259.
  EXPECT_THAT(RouteCapsules({{primary, matrices}}, 3), Near({0.93355F, 0.01561F}));
  const at::Tensor padded = Floats({1, 0, 0}, {1, 1, 3, 1});
  EXPECT_THAT(RouteCapsules({{padded, matrices}, {padded, matrices}}, 3),
              Near({0.93355F, 0.01561F}));
}

TEST(CapsNet, MarginLoss) {
  const at::Tensor lengths = Floats({0.5F, 0.3F, 0.05F, 0.1F, 0, 0.95F}, {2, 3});
  EXPECT_THAT(MarginLoss(lengths, Floats({0, 2}).to(at::kLong)),
              Near({(0.4F * 0.4F + 0.5F * 0.2F * 0.2F) / 2}));
}

TEST(BiLstm, NoStateSeesPaddingOrAnotherSequence) {
  // One unit whose gates are all open, so that its cell sums tanh(x).
  Tensors weights;
  for (const std::string name : {"lstm.forward", "lstm.backward"}) {
    weights[name + ".input"] = Floats({0, 0, 1, 0}, {4, 1});
    weights[name + ".recurrent"] = at::zeros({4, 1});
    weights[name + ".bias"] = Floats({20, 20, 0, 20});
  }
  const at::Tensor x = Floats({0.1F, 0.2F, 0.3F, 0.4F, 0.5F}, {5, 1}).atanh();
  const at::Tensor cells = BiLstmLayer(weights, "lstm", x, std::array<int64_t, 2>{2, 3}).atanh();
  EXPECT_THAT(cells.select(1, 0), Near({0.1F, 0.3F, 0.3F, 0.7F, 1.2F}));
  EXPECT_THAT(cells.select(1, 1), Near({0.3F, 0.2F, 1.2F, 0.9F, 0.5F}));

  weights["lstm.forward.input"] = at::zeros({4, 2});
  EXPECT_THROW(BiLstmLayer(weights, "lstm", x, std::array<int64_t, 1>{5}), c10::Error);
}

// Three vertices and one descriptor. With K = 1, 0 and 1 choose each other, and 2 chooses 1. Their
// degrees are 3, 4 and 2.
class ThreeVertices : public testing::Test {
 protected:
  // A network of one unit, whose input layer gives 1, 0 and 0, and whose other layers double.
  at::Tensor Logits(const MemberKind& kind, int layers) const {
    const HgnnShape shape =
        ShapeOf(kind, {.layers = layers, .hidden = 1, .alpha = 0.25, .lambda = 1});
    Tensors weights = InitDrhgnn(shape, 1);
    for (auto& [name, tensor] : weights) tensor.fill_(name.ends_with("bias") ? 0 : 2);
    const at::Tensor codes = at::zeros({3, kNumFeatures});
    codes[0][0] = kStepsPerDeviation / 2;
    return DrhgnnForward(shape, weights, codes, std::bind_front(&Hypergraph::Propagate, &graph_));
  }

  const Hypergraph graph_{Floats({1, 0, 1}, {1, 3, 1}), at::kCPU};
  // The first column of G.
  const float g0_ = (0.5F + 0.5F + 1) / 3, g1_ = (0.5F + 0.5F) / std::sqrt(3.0F * 4);
};

TEST_F(ThreeVertices, OneLayerOfEachResidualKind) {
  const float z0 = 0.75F * g0_ + 0.25F, z1 = 0.75F * g1_, mapped = 1 + std::numbers::ln2_v<float>;
  EXPECT_THAT(Logits(kDrhgnn, 1), Near({2 * mapped * z0, 2 * mapped * z1, 0}));
  EXPECT_THAT(Logits(kHgnnResidual, 1), Near({2 * 2 * z0, 2 * 2 * z1, 0}));
  EXPECT_THAT(Logits(kHgnnIdentity, 1), Near({2 * mapped * g0_, 2 * mapped * g1_, 0}));
}

TEST_F(ThreeVertices, PlainHgnnPropagatesAfterEachLayer) {
  const float g11 = (3 * 0.5F + 1) / 4, g21 = 0.5F / std::sqrt(4.0F * 2);
  EXPECT_THAT(Logits(kHgnn, 2),
              Near({2 * (g0_ * g0_ + g1_ * g1_), 2 * (g1_ * g0_ + g11 * g1_), 2 * g21 * g1_}));
}

TEST(ParallelFor, CoversTheRangeOnceOnEveryThread) {
  const int threads = at::get_num_threads();
  at::set_num_threads(2);
  std::vector<std::thread::id> ran(101);
  ParallelFor(std::ssize(ran), 1, [&](int64_t begin, int64_t end) {
    for (int64_t i = begin; i < end; ++i)
      EXPECT_EQ(std::exchange(ran[i], std::this_thread::get_id()), std::thread::id());
  });
  at::set_num_threads(threads);
  EXPECT_EQ(std::ranges::count(ran, std::thread::id()), 0);
  EXPECT_NE(ran.front(), ran.back());
}

TEST(Dropout, ZeroesItsShareAndKeepsTheMean) {
  for (const at::ScalarType type : {at::kFloat, at::kBFloat16}) {
    const at::Tensor x = Dropout(at::ones({300, 333}, type), 0.25).to(at::kDouble);
    EXPECT_NEAR(x.eq(0).mean(at::kDouble).item<double>(), 0.25, 0.01);
    EXPECT_NEAR(x.mean().item<double>(), 1, 0.02);
    EXPECT_FALSE(x.equal(Dropout(at::ones({300, 333}, type), 0.25).to(at::kDouble)));
  }
}

TEST(ConvKernel, GivesLibTorchsOutputsOnEveryTarget) {
  const Tensors shipped = ReadModelFile(ShippedModelPath()).value().tensors;
  std::vector<Protein> proteins;
  for (const int length : {20, 21, 23, 47, 48, 49, 97, 384, 2501, 33})
    proteins.push_back(RandomProtein(length, length));
  proteins[1].residues[0] = proteins[1].residues[9] = 'X';
  std::ranges::fill(proteins[2].scores, int8_t{-128});
  for (const MemberKind& kind : {kProfileNet, kSequenceNet}) {
    const Tensors weights =
        Convert(Group(shipped, std::string(kind.name) + ".net0"), at::kCPU, at::kFloat);
    std::vector<PackedProtein> packed;
    std::vector<const Protein*> pointers;
    for (const Protein& protein : proteins) {
      packed.push_back({&protein, kind.reads_profile});
      pointers.push_back(&protein);
    }
    const at::Tensor expected = ConvNetForward(weights, Pack(packed, at::kCPU), /*training=*/false);
    const conv::Network network = CompileConvNet(weights, kind.reads_profile);
    ForEachTarget([&](const char* target) {
      const at::Tensor outputs = at::zeros_like(expected);
      conv::AddOutputs(network, pointers, outputs.data_ptr<float>());
      EXPECT_LT((outputs - expected).abs().max().item<double>(), 0.15)
          << kind.name << " on " << target;
    });
  }
}

}  // namespace
}  // namespace bilayer
