// A hypergraph network as a model's member: how it is stored, and its path from a profile to
// logits.

#pragma once

#include <memory>
#include <span>
#include <string>
#include <vector>

#include "core/models/frozen_drhgnn.h"
#include "core/models/member.h"

namespace bilayer {

struct TrainedDrhgnn {
  HgnnShape shape;
  Tensors weights;
  Scaler scaler;
  NeighbourLists lists;
  // One of each for every reference protein.
  std::vector<Codes> codes;
  std::vector<std::string> ids;
  std::vector<int32_t> labels;
};

StoredMember StoreDrhgnn(const TrainedDrhgnn& trained);

// Computes the references' states, and searches nothing.
std::unique_ptr<Member> LoadDrhgnn(const MemberKind& kind, const StoredMember& stored, int classes,
                                   at::Device device);

}  // namespace bilayer
