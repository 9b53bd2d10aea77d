// A model that tests can hold up and break.

#pragma once

#include <atomic>

#include "absl/synchronization/mutex.h"
#include "core/models/model.h"

namespace bilayer {

// Calls every protein "only". A protein that starts with "WWW" makes its batch fail, and one that
// starts with "HHH" holds its batch until Release().
class FakeModel final : public Model {
 public:
  const ModelInfo& info() const override { return info_; }

  absl::StatusOr<std::vector<Prediction>> Predict(std::span<const Query> queries,
                                                  const MemberTimer& /*timer*/) const override {
    const absl::MutexLock lock(mutex_);
    for (const Query& query : queries) {
      if (broken || query.protein->residues.starts_with("WWW"))
        return absl::InternalError("failed");
      if (query.protein->residues.starts_with("HHH")) {
        holding_ = true;
        mutex_.Await(absl::Condition(&released_));
      }
    }
    computed += static_cast<int>(queries.size());
    return std::vector(queries.size(), Prediction{.probabilities = {1}});
  }

  void WaitUntilHolding() const { const absl::MutexLock lock(mutex_, absl::Condition(&holding_)); }

  void Release() {
    const absl::MutexLock lock(mutex_);
    released_ = true;
  }

  std::atomic<bool> broken = false;
  mutable std::atomic<int> computed = 0;

 private:
  const ModelInfo info_{.id = "fake", .classes = {"only"}, .device = "cpu"};
  mutable absl::Mutex mutex_;
  mutable bool holding_ = false;
  bool released_ = false;
};

}  // namespace bilayer
