#include "server/admission.h"

namespace bilayer {
namespace {

bool Within(const Load& load, const Load& limits, double share) {
  return static_cast<double>(load.residues) <= share * static_cast<double>(limits.residues) &&
         static_cast<double>(load.bytes) <= share * static_cast<double>(limits.bytes);
}

Load Sum(const Load& a, const Load& b, int sign) {
  return {a.residues + sign * b.residues, a.bytes + sign * b.bytes, a.streams + sign * b.streams};
}

constexpr double kReserve = 0.1;
constexpr double kSmall = 0.005;
constexpr double kNearlyIdle = 0.05;

}  // namespace

Admission::Ticket::~Ticket() {
  const absl::MutexLock lock(admission_.mutex_);
  admission_.Add(load_, -1, small_);
}

void Admission::Ticket::Answered(int64_t response_bytes) {
  const absl::MutexLock lock(admission_.mutex_);
  admission_.Add({.residues = -load_.residues, .bytes = response_bytes}, 1, small_);
  load_ = {.bytes = load_.bytes + response_bytes};
}

void Admission::Add(const Load& load, int sign, bool small) {
  held_ = Sum(held_, load, sign);
  if (small) held_small_ = Sum(held_small_, load, sign);
}

bool Admission::Fits(const Load& more, double share) const {
  return Within(Sum(held_, more, 1), limits_, share);
}

std::unique_ptr<Admission::Ticket> Admission::Issue(const Load& load, bool room) {
  const bool small = load.streams == 0 && Within(load, limits_, kSmall);
  if (!room && !(small && Within(Sum(held_small_, load, 1), limits_, kReserve))) return nullptr;
  Add(load, 1, small);
  return std::unique_ptr<Ticket>(new Ticket(*this, load, small));
}

std::unique_ptr<Admission::Ticket> Admission::AdmitCall(const Load& load) {
  const absl::MutexLock lock(mutex_);
  return Issue(load, Fits(load, 1 - kReserve) || Fits({}, kNearlyIdle));
}

std::unique_ptr<Admission::Ticket> Admission::AdmitStream() {
  const absl::MutexLock lock(mutex_);
  return Issue({.streams = 1}, held_.streams < limits_.streams);
}

std::unique_ptr<Admission::Ticket> Admission::AdmitFromStream(const Load& load) {
  const absl::MutexLock lock(mutex_);
  return Issue(load, Fits({}, 2));
}

bool Admission::MayReadAhead() const {
  const absl::MutexLock lock(mutex_);
  return Fits({}, 0.5);
}

Load Admission::held() const {
  const absl::MutexLock lock(mutex_);
  return held_;
}

}  // namespace bilayer
