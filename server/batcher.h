// Gathers work from all calls into batches, fairly, and runs them on a pool of threads.
//
// No timer holds work back: a worker takes what is waiting, so batches grow only under load.
// Work is ordered by self-clocked fair queueing, which gives each call an equal share of residues,
// and one extra worker takes only small jobs, so that they pass even when every other worker is
// inside a huge protein.

#pragma once

#include <array>
#include <atomic>
#include <cstdint>
#include <functional>
#include <map>
#include <span>
#include <thread>
#include <vector>

#include "absl/synchronization/mutex.h"

namespace bilayer {

// One request: a list of items that may be computed apart and in any order.
class BatchJob {
 public:
  virtual ~BatchJob() = default;

  // Whether nobody wants the answer any more, so that its waiting items are dropped.
  virtual bool Abandoned() const = 0;
  // Called once, when every item has been computed or dropped. It may delete the job.
  virtual void Done() = 0;

 private:
  friend class Batcher;
  std::atomic<size_t> unfinished_ = 0;
};

struct BatchItem {
  BatchJob* job;
  int index;
};

struct BatcherOptions {
  int workers = 1;
  int64_t batch_residues = 65'536;  // A batch stops growing here. A larger item goes alone.
  int64_t small_job_residues = 8'192;
  std::function<void()> warm_up = [] {
  };  // Runs once on each worker, before the constructor returns.
};

// Thread-safe.
class Batcher {
 public:
  // A call's place in the order, which its successive jobs share. Guarded by the batcher.
  struct Flow {
    int64_t finish = 0;
  };

  // `process` is called on several threads at once, and no lock is held.
  Batcher(const BatcherOptions& options, std::function<void(std::span<const BatchItem>)> process);
  // Finishes every job first.
  ~Batcher();

  // Does not block. `residues` is the cost of each item. A job with none is done at once.
  void Submit(BatchJob& job, std::span<const int64_t> residues, Flow& flow);

 private:
  struct Waiting {
    BatchItem item;
    int64_t residues;
  };
  // By the virtual time at which each would finish.
  using Queue = std::multimap<int64_t, Waiting>;

  void Work(bool small_only);
  // Blocks until there is work. Empty once the batcher stops.
  std::vector<BatchItem> Take(bool small_only);

  const BatcherOptions options_;
  const std::function<void(std::span<const BatchItem>)> process_;

  absl::Mutex mutex_;
  Queue small_ ABSL_GUARDED_BY(mutex_);
  Queue bulk_ ABSL_GUARDED_BY(mutex_);
  int64_t waiting_residues_ ABSL_GUARDED_BY(mutex_) = 0;
  int64_t clock_ ABSL_GUARDED_BY(mutex_) = 0;
  int busy_ ABSL_GUARDED_BY(mutex_) = 0;  // Workers in a batch, the extra one aside.
  bool stopping_ ABSL_GUARDED_BY(mutex_) = false;

  std::vector<std::jthread> threads_;  // Last, so that they end before the rest.
};

}  // namespace bilayer
