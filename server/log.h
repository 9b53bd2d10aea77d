// The server's log: one JSON object a line. Nothing from a request's body is ever written to it.

#pragma once

#include <cstdint>
#include <cstdio>
#include <initializer_list>
#include <string>
#include <string_view>
#include <thread>
#include <utility>
#include <variant>

#include "absl/log/log_sink.h"
#include "absl/synchronization/mutex.h"

namespace bilayer {

// A thread of its own does the writing, so a slow reader never holds up a call: lines are dropped
// and counted instead. It also takes over what gRPC logs. Thread-safe.
class Log final : private absl::LogSink {
 public:
  using Field = std::pair<std::string_view, std::variant<std::string_view, int64_t, double>>;

  // With no file, nothing is logged.
  explicit Log(std::FILE* out);
  // Writes what is left.
  ~Log() override;

  void Write(std::string_view event, std::initializer_list<Field> fields = {});

 private:
  void Send(const absl::LogEntry& entry) override;
  void Flush() override {}
  void Drain();

  std::FILE* const out_;
  absl::Mutex mutex_;
  std::string waiting_ ABSL_GUARDED_BY(mutex_);
  int64_t dropped_ ABSL_GUARDED_BY(mutex_) = 0;
  bool stopping_ ABSL_GUARDED_BY(mutex_) = false;
  std::jthread writer_;
};

}  // namespace bilayer
