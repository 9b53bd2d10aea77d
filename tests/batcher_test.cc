#include "server/batcher.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "absl/synchronization/notification.h"

namespace bilayer {
namespace {

using testing::ElementsAre;

struct TestJob : BatchJob {
  explicit TestJob(char job_name) : name(job_name) {}
  bool Abandoned() const override { return abandoned; }
  void Done() override { done.Notify(); }

  const char name;
  Batcher::Flow flow;
  std::atomic<bool> abandoned = false;
  absl::Notification done;
};

// One worker, which is held inside a first job until Release().
class HeldBatcher : public testing::Test {
 protected:
  HeldBatcher() {
    Submit(blocker_, {1000});
    held_.WaitForNotification();
  }

  void Submit(TestJob& job, const std::vector<int64_t>& residues) {
    batcher_->Submit(job, residues, job.flow);
  }

  // Finishes all work, and returns the batches as the names of their items' jobs.
  std::vector<std::string> Release() {
    released_.Notify();
    batcher_.reset();
    return batches_;
  }

  TestJob a_{'a'}, b_{'b'};

 private:
  void Process(std::span<const BatchItem> batch) {
    if (batch[0].job == &blocker_) {
      held_.Notify();
      released_.WaitForNotification();
      return;
    }
    const absl::MutexLock lock(mutex_);
    batches_.emplace_back();
    for (const BatchItem& item : batch) batches_.back() += static_cast<TestJob*>(item.job)->name;
  }

  TestJob blocker_{'-'};
  absl::Notification held_, released_;
  absl::Mutex mutex_;
  std::vector<std::string> batches_;
  std::unique_ptr<Batcher> batcher_ =
      std::make_unique<Batcher>(BatcherOptions{.batch_residues = 400, .small_job_residues = 50},
                                [this](std::span<const BatchItem> batch) { Process(batch); });
};

TEST_F(HeldBatcher, CallsShareBatchesFairly) {
  Submit(a_, {100, 100, 100, 100, 100, 100});
  Submit(b_, {100, 100});
  EXPECT_THAT(Release(), ElementsAre("abab", "aaaa"));
}

TEST_F(HeldBatcher, AHugeItemGoesAloneAndLast) {
  Submit(a_, {5000});
  Submit(b_, {100, 100});
  EXPECT_THAT(Release(), ElementsAre("bb", "a"));
}

TEST_F(HeldBatcher, ASmallJobPassesABusyWorker) {
  Submit(a_, {100});
  Submit(b_, {30});
  EXPECT_TRUE(b_.done.WaitForNotificationWithTimeout(absl::Minutes(1)));
  EXPECT_THAT(Release(), ElementsAre("b", "a"));
}

TEST_F(HeldBatcher, AbandonedWorkIsDroppedButStillDone) {
  Submit(a_, {100, 100});
  Submit(b_, {100});
  a_.abandoned = true;
  EXPECT_THAT(Release(), ElementsAre("b"));
  EXPECT_TRUE(a_.done.HasBeenNotified());
}

TEST(Batcher, TakesTheLargestBatchesOnlyWhileEveryWorkerCanHaveOne) {
  const auto largest_batch = [](int items) {
    absl::Mutex mutex;
    size_t largest = 0;
    Batcher batcher({.workers = 2, .batch_residues = 800, .small_job_residues = 50},
                    [&](std::span<const BatchItem> batch) {
                      const absl::MutexLock lock(mutex);
                      largest = std::max(largest, batch.size());
                    });
    TestJob job('x');
    batcher.Submit(job, std::vector<int64_t>(items, 100), job.flow);
    job.done.WaitForNotification();
    return largest;
  };
  EXPECT_EQ(largest_batch(40), 8);
  EXPECT_EQ(largest_batch(10), 5);
}

TEST(Batcher, ComputesEveryItemOnceUnderContention) {
  std::atomic<int> computed = 0;
  Batcher batcher({.workers = 4}, [&](std::span<const BatchItem> batch) {
    computed += static_cast<int>(batch.size());
  });
  std::vector<std::jthread> callers(8);
  for (std::jthread& caller : callers) {
    caller = std::jthread([&] {
      for (int i = 0; i < 200; ++i) {
        TestJob job('x');
        batcher.Submit(job, std::vector<int64_t>(i % 10, 1500), job.flow);
        job.done.WaitForNotification();
      }
    });
  }
  callers.clear();
  EXPECT_EQ(computed, 8 * 20 * 45);
}

}  // namespace
}  // namespace bilayer
