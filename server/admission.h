// Bounds the work that the server holds: waiting, being computed, or answered but not yet sent.

#pragma once

#include <cstdint>
#include <memory>

#include "absl/synchronization/mutex.h"

namespace bilayer {

struct Load {
  int64_t residues = 0;
  int64_t bytes = 0;
  int64_t streams = 0;
};

// Thread-safe. It must outlive its tickets.
class Admission {
 public:
  // A share of the limits, which is given back when the ticket is destroyed.
  class Ticket {
   public:
    ~Ticket();
    Ticket(const Ticket&) = delete;
    Ticket& operator=(const Ticket&) = delete;

    // Trades the residues for the bytes of a response that now waits to be sent.
    void Answered(int64_t response_bytes);

   private:
    friend class Admission;
    Ticket(Admission& admission, const Load& load, bool small)
        : admission_(admission), load_(load), small_(small) {}

    Admission& admission_;
    Load load_;
    const bool small_;
  };

  explicit Admission(const Load& limits) : limits_(limits) {}

  // Each returns null if there is no room.
  //
  // Small requests have a tenth of the limits to themselves, whatever large ones hold. One that is
  // larger than the limits by itself gets in when the server is nearly idle.
  std::unique_ptr<Ticket> AdmitCall(const Load& load);
  std::unique_ptr<Ticket> AdmitStream();
  // A stream's request has been read by now, so it is refused only past twice the limits.
  std::unique_ptr<Ticket> AdmitFromStream(const Load& load);

  // Streams read ahead only below half the limits. Flow control then slows their clients.
  bool MayReadAhead() const;

  Load held() const;
  const Load& limits() const { return limits_; }

 private:
  // Whether what is held and `more` fit within `share` of the limits.
  bool Fits(const Load& more, double share) const ABSL_SHARED_LOCKS_REQUIRED(mutex_);
  // Null unless there is `room`, or the load is small and fits in the reserve.
  std::unique_ptr<Ticket> Issue(const Load& load, bool room) ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);
  void Add(const Load& load, int sign, bool small) ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);

  const Load limits_;
  mutable absl::Mutex mutex_;
  Load held_ ABSL_GUARDED_BY(mutex_);
  Load held_small_ ABSL_GUARDED_BY(mutex_);  // Part of `held_`.
};

}  // namespace bilayer
