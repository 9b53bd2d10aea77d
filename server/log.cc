#include "server/log.h"

#include <nlohmann/json.hpp>

#include "absl/log/log_sink_registry.h"
#include "absl/time/clock.h"

namespace bilayer {

Log::Log(std::FILE* out) : out_(out), writer_(&Log::Drain, this) { absl::AddLogSink(this); }

Log::~Log() {
  absl::RemoveLogSink(this);
  const absl::MutexLock lock(mutex_);
  stopping_ = true;
}

void Log::Write(std::string_view event, std::initializer_list<Field> fields) {
  constexpr size_t kMostWaiting = 1 << 20;
  if (out_ == nullptr) return;
  nlohmann::ordered_json line = {
      {"time", absl::FormatTime("%Y-%m-%dT%H:%M:%E3SZ", absl::Now(), absl::UTCTimeZone())},
      {"event", event}};
  for (const Field& field : fields)
    std::visit([&](auto value) { line[field.first] = value; }, field.second);
  const std::string text =
      line.dump(-1, ' ', true, nlohmann::json::error_handler_t::replace) + '\n';
  const absl::MutexLock lock(mutex_);
  if (waiting_.size() < kMostWaiting) {
    waiting_ += text;
  } else {
    ++dropped_;
  }
}

void Log::Send(const absl::LogEntry& entry) {
  if (entry.log_severity() >= absl::LogSeverity::kWarning)
    Write("grpc", {{"message", entry.text_message()}});
}

void Log::Drain() {
  const auto ready = [this]()
                         ABSL_NO_THREAD_SAFETY_ANALYSIS { return stopping_ || !waiting_.empty(); };
  while (true) {
    mutex_.LockWhen(absl::Condition(&ready));
    const std::string text = std::exchange(waiting_, {});
    const int64_t dropped = std::exchange(dropped_, 0);
    mutex_.unlock();
    if (text.empty()) return;
    std::fwrite(text.data(), 1, text.size(), out_);
    std::fflush(out_);
    if (dropped > 0) Write("log_overflow", {{"dropped_lines", dropped}});
  }
}

}  // namespace bilayer
