// Runs code on each vector target.

#pragma once

#include "hwy/targets.h"

namespace bilayer {

// Calls `work(name)` once for each target that was compiled and that this processor can run.
template <class Work>
void ForEachTarget(Work work) {
  for (const int64_t target : hwy::SupportedAndGeneratedTargets()) {
    hwy::SetSupportedTargetsForTest(target);
    work(hwy::TargetName(target));
  }
  hwy::SetSupportedTargetsForTest(0);
}

}  // namespace bilayer
