// Compares two searches for neighbours.

#pragma once

#include <algorithm>
#include <span>

#include "core/hypergraph/neighbour_index.h"

namespace bilayer {

// Of the neighbours and joined hyperedges in `expected`, the share that `found` lacks.
inline double ShareMissed(std::span<const Placement> expected, std::span<const Placement> found) {
  double missed = 0, all = 0;
  const auto compare = [&](const auto& wanted, const auto& given) {
    all += static_cast<double>(wanted.size());
    for (const auto& one : wanted) missed += std::ranges::count(given, one) == 0 ? 1 : 0;
  };
  for (size_t q = 0; q < expected.size(); ++q) {
    compare(expected[q].nearest, found[q].nearest);
    compare(expected[q].joined, found[q].joined);
  }
  return missed / all;
}

}  // namespace bilayer
