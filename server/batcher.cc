#include "server/batcher.h"

#include <algorithm>
#include <latch>
#include <memory>
#include <numeric>

namespace bilayer {

Batcher::Batcher(const BatcherOptions& options,
                 std::function<void(std::span<const BatchItem>)> process)
    : options_(options), process_(std::move(process)) {
  const auto cold = std::make_shared<std::latch>(options.workers + 1);
  for (int i = 0; i <= options.workers; ++i) {
    threads_.emplace_back([this, cold, i] {
      options_.warm_up();
      cold->count_down();
      Work(/*small_only=*/i == 0);
    });
  }
  cold->wait();
}

Batcher::~Batcher() {
  const absl::MutexLock lock(mutex_);
  stopping_ = true;
}

void Batcher::Submit(BatchJob& job, std::span<const int64_t> residues, Flow& flow) {
  if (residues.empty()) {
    job.Done();
    return;
  }
  job.unfinished_ = residues.size();
  const int64_t total = std::accumulate(residues.begin(), residues.end(), int64_t{0});
  const absl::MutexLock lock(mutex_);
  flow.finish = std::max(flow.finish, clock_);
  // What the flow already has waiting counts, so a stream of small jobs is bulk too.
  Queue& queue = flow.finish - clock_ + total <= options_.small_job_residues ? small_ : bulk_;
  waiting_residues_ += total;
  for (int i = 0; i < std::ssize(residues); ++i) {
    flow.finish += residues[i];
    queue.emplace(flow.finish, Waiting{{&job, i}, residues[i]});
  }
}

std::vector<BatchItem> Batcher::Take(bool small_only) {
  const auto ready = [&]() ABSL_NO_THREAD_SAFETY_ANALYSIS {
    if (small_only) return stopping_ || (!small_.empty() && busy_ == options_.workers);
    return stopping_ || !small_.empty() || !bulk_.empty();
  };
  const absl::MutexLock lock(mutex_, absl::Condition(&ready));
  // Leave a share for each other idle worker, unless that makes batches too small to be efficient.
  const int64_t share =
      std::min(options_.batch_residues / 2,
               std::max(options_.small_job_residues,
                        small_only ? 0 : waiting_residues_ / (options_.workers - busy_)));
  // The largest batches wait for a backlog that has one for every worker, so that none ends alone.
  const int64_t limit =
      small_only ? share
                 : std::clamp(waiting_residues_ / options_.workers, share, options_.batch_residues);
  std::vector<BatchItem> batch;
  // A batch comes from one queue, or a small job would wait for the bulk work beside it.
  const bool bulk_next = !small_only && !bulk_.empty() &&
                         (small_.empty() || bulk_.begin()->first < small_.begin()->first);
  Queue& queue = bulk_next ? bulk_ : small_;
  for (int64_t residues = 0; !queue.empty();) {
    const auto& [finish, waiting] = *queue.begin();
    residues += waiting.residues;
    if (residues > limit && !batch.empty()) break;
    batch.push_back(waiting.item);
    waiting_residues_ -= waiting.residues;
    if (!small_only) clock_ = std::max(clock_, finish);
    queue.erase(queue.begin());
  }
  if (!small_only) ++busy_;
  return batch;
}

void Batcher::Work(bool small_only) {
  for (std::vector<BatchItem> batch = Take(small_only); !batch.empty(); batch = Take(small_only)) {
    std::vector<BatchItem> wanted = batch;
    std::erase_if(wanted, [](const BatchItem& item) { return item.job->Abandoned(); });
    if (!wanted.empty()) process_(wanted);
    if (!small_only) {
      const absl::MutexLock lock(mutex_);
      --busy_;
    }
    for (const BatchItem& item : batch) {
      if (--item.job->unfinished_ == 0) item.job->Done();
    }
  }
}

}  // namespace bilayer
