// Reads text a line at a time, in bounded memory, from a file, standard input or a buffer.

#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

#include "absl/status/status.h"

struct gzFile_s;

namespace bilayer {

inline constexpr size_t kMaxLineBytes = size_t{16} << 20;
// Twice what the checkpoint of the longest protein takes. They are what ends a gzip bomb.
inline constexpr size_t kMaxRecordBytes = size_t{512} << 20;
inline constexpr int64_t kMaxRecordLines = 20'000'000;

inline constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";

// A cursor that starts on the first line. Lines lose their LF or CRLF, and a UTF-8 byte order mark
// at their start. A failure ends the text early and shows in status(). Not thread-safe.
class LineReader {
 public:
  // "-" is standard input. Gzip is read through.
  static LineReader FromFile(const std::string& path);
  // `text` must outlive the reader.
  static LineReader FromText(std::string_view text);

  bool done() const { return done_; }
  // Valid until the next Advance() or Peek().
  std::string_view line() const { return line_; }
  int64_t line_number() const { return line_number_; }
  // False for a last line that no newline ends.
  bool terminated() const { return terminated_; }
  const absl::Status& status() const { return status_; }

  void Advance();
  // Drops the start of the current line, where a record ends and the next begins.
  void Skip(size_t bytes) { line_.remove_prefix(bytes); }
  // The text from the current line on: `bytes` of it, or less at the end. Valid as long as line().
  std::string_view Peek(size_t bytes);
  // What has been read of the text after the current line. Valid as long as line().
  std::string_view following() const { return rest_; }
  // Makes the next Advance() go past the first `bytes` of following(), which are `count` whole
  // lines. The current line is no longer valid.
  void PassLines(int count, size_t bytes) {
    line_number_ += count;
    record_bytes_ += bytes;
    rest_.remove_prefix(bytes);
  }
  // Starts the count towards kMaxRecordBytes and kMaxRecordLines again.
  void StartRecord() {
    record_bytes_ = 0;
    record_line_ = line_number_;
  }

  // ErrorAtLine() for the current line.
  absl::Status Error(std::string_view cause) const;

 private:
  struct Closer {
    void operator()(gzFile_s* file) const;
  };

  LineReader() = default;
  // Appends more of the file to `rest_`. False at its end.
  bool Refill();

  std::unique_ptr<gzFile_s, Closer> file_;
  std::unique_ptr<char[]> buffer_;
  size_t capacity_ = 0;
  std::string_view rest_;
  std::string_view line_;
  int64_t line_number_ = 0;
  size_t record_bytes_ = 0;
  int64_t record_line_ = 1;
  bool terminated_ = true;
  bool done_ = false;
  absl::Status status_;
  absl::Status read_error_;  // Becomes `status_` once the lines before it have been read.
};

// InvalidArgument, with the line's number before `cause`.
absl::Status ErrorAtLine(int64_t line_number, std::string_view cause);

// The start of `text`, quoted and escaped, for a message.
std::string Excerpt(std::string_view text);

}  // namespace bilayer
