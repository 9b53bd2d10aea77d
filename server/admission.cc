#include "server/admission.h"

namespace bilayer {
namespace {

bool Within(const Load& load, const Load& limits, double share) {
  return static_cast<double>(load.residues) <= share * static_cast<double>(limits.residues) &&
         static_cast<double>(load.bytes) <= share * static_cast<double>(limits.bytes);
}

constexpr double kSmall = 0.005;
constexpr double kNearlyIdle = 0.05;

}  // namespace

Admission::Ticket::~Ticket() {
  const absl::MutexLock lock(admission_.mutex_);
  admission_.Add(load_, -1);
}

void Admission::Ticket::Answered(int64_t response_bytes) {
  const absl::MutexLock lock(admission_.mutex_);
  admission_.Add({.residues = -load_.residues, .bytes = response_bytes}, 1);
  load_ = {.bytes = load_.bytes + response_bytes};
}

void Admission::Add(const Load& load, int sign) {
  held_.residues += sign * load.residues;
  held_.bytes += sign * load.bytes;
  held_.streams += sign * load.streams;
}

bool Admission::Fits(const Load& more, double share) const {
  return Within({held_.residues + more.residues, held_.bytes + more.bytes}, limits_, share);
}

std::unique_ptr<Admission::Ticket> Admission::Issue(const Load& load) {
  Add(load, 1);
  return std::unique_ptr<Ticket>(new Ticket(*this, load));
}

std::unique_ptr<Admission::Ticket> Admission::AdmitCall(const Load& load) {
  const absl::MutexLock lock(mutex_);
  const bool room = Fits(load, Within(load, limits_, kSmall) ? 1 : 0.9) || Fits({}, kNearlyIdle);
  return room ? Issue(load) : nullptr;
}

std::unique_ptr<Admission::Ticket> Admission::AdmitStream() {
  const absl::MutexLock lock(mutex_);
  return held_.streams < limits_.streams ? Issue({.streams = 1}) : nullptr;
}

std::unique_ptr<Admission::Ticket> Admission::AdmitFromStream(const Load& load) {
  const absl::MutexLock lock(mutex_);
  return Fits({}, 2) ? Issue(load) : nullptr;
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
