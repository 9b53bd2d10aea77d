// Linked only under ThreadSanitizer. The prebuilt Abseil and gRPC are not instrumented, so the
// sanitizer would not see their locks and hand-overs. These definitions take the place of the
// libraries' own, call them, and tell the sanitizer.

#include <dlfcn.h>
#include <grpc/grpc.h>
#include <sanitizer/tsan_interface.h>
#include <unistd.h>

#include "absl/status/status.h"
#include "absl/synchronization/mutex.h"
#include "absl/synchronization/notification.h"

namespace {

// The library's own version of the function that calls this.
template <class Signature>
[[gnu::noinline]] Signature* Real() {
  Dl_info caller{};
  dladdr(__builtin_return_address(0), &caller);
  return reinterpret_cast<Signature*>(dlsym(RTLD_NEXT, caller.dli_sname));
}

using Timeout = absl::synchronization_internal::KernelTimeout;

}  // namespace

void absl::Mutex::lock() {
  static auto* const real = Real<void(Mutex*)>();
  real(this);
  __tsan_acquire(this);
}

// The header expects an instrumented library to have this.
#ifdef __SANITIZE_THREAD__
void absl::Mutex::Dtor() {}
#endif

bool absl::Mutex::try_lock() {
  static auto* const real = Real<bool(Mutex*)>();
  const bool locked = real(this);
  if (locked) __tsan_acquire(this);
  return locked;
}

void absl::Mutex::unlock() {
  static auto* const real = Real<void(Mutex*)>();
  __tsan_release(this);
  real(this);
}

// The library evaluates a condition on whichever thread unlocks, out of the sanitizer's sight.
bool absl::Mutex::AwaitCommon(const Condition& cond, Timeout t) {
  while (!cond.Eval()) {
    if (t.ToChronoDuration().count() <= 0) return false;
    unlock();
    usleep(200);
    lock();
  }
  return true;
}

bool absl::Mutex::LockWhenCommon(const Condition& cond, Timeout t, bool /*write*/) {
  lock();
  return AwaitCommon(cond, t);
}

bool absl::CondVar::WaitCommon(Mutex* mutex, Timeout t) {
  static auto* const real = Real<bool(CondVar*, Mutex*, Timeout)>();
  __tsan_release(mutex);
  const bool timed_out = real(this, mutex, t);
  __tsan_acquire(mutex);
  return timed_out;
}

// The library's version has a fast path that takes no lock.
void absl::Notification::WaitForNotification() const {
  const MutexLock lock(mutex_, Condition(this, &Notification::HasBeenNotified));
}

// gRPC hands a started operation to the thread that completes it through atomics alone.

extern "C" grpc_call_error grpc_call_start_batch(grpc_call* call, const grpc_op* ops, size_t nops,
                                                 void* tag, void* reserved) {
  static auto* const real = Real<decltype(grpc_call_start_batch)>();
  __tsan_release(tag);
  return real(call, ops, nops, tag, reserved);
}

struct grpc_cq_completion;
// NOLINTNEXTLINE(readability-identifier-naming,performance-unnecessary-value-param): gRPC's own.
void grpc_cq_end_op(grpc_completion_queue* queue, void* tag, absl::Status error,
                    void (*done)(void*, grpc_cq_completion*), void* argument,
                    grpc_cq_completion* storage, bool internal) {
  static auto* const real = Real<decltype(grpc_cq_end_op)>();
  __tsan_acquire(tag);
  real(queue, tag, std::move(error), done, argument, storage, internal);
}
