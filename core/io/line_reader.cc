#include "core/io/line_reader.h"

#include <unistd.h>
#include <zlib.h>

#include <algorithm>
#include <cerrno>

#include "absl/strings/escaping.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "hwy/contrib/algo/find-inl.h"

namespace bilayer {
namespace {

// The first CR or LF.
size_t FindLineEnd(std::string_view text) {
  namespace hn = hwy::HWY_NAMESPACE;
  const hn::ScalableTag<uint8_t> tag;
  return hn::FindIf(tag, reinterpret_cast<const uint8_t*>(text.data()), text.size(),
                    [](auto d, auto v) HWY_ATTR {
                      return hn::Or(hn::Eq(v, hn::Set(d, '\n')), hn::Eq(v, hn::Set(d, '\r')));
                    });
}

}  // namespace

void LineReader::Closer::operator()(gzFile_s* file) const { gzclose(file); }

LineReader LineReader::FromFile(const std::string& path) {
  LineReader reader;
  reader.file_.reset(path == "-" ? gzdopen(dup(STDIN_FILENO), "rb") : gzopen(path.c_str(), "rbe"));
  if (reader.file_ == nullptr) reader.status_ = absl::ErrnoToStatus(errno, "cannot open the file");
  reader.Advance();
  return reader;
}

LineReader LineReader::FromText(std::string_view text) {
  LineReader reader;
  reader.rest_ = text;
  reader.Advance();
  return reader;
}

bool LineReader::Refill() {
  constexpr size_t kFirstCapacity = size_t{256} << 10;
  if (file_ == nullptr) return false;
  if (rest_.size() == capacity_) {
    capacity_ = std::max(kFirstCapacity, 2 * capacity_);
    auto larger = std::make_unique_for_overwrite<char[]>(capacity_);
    std::ranges::copy(rest_, larger.get());
    buffer_ = std::move(larger);
  } else if (rest_.data() != buffer_.get()) {
    std::ranges::copy(rest_, buffer_.get());
  }
  const int got = gzread(file_.get(), buffer_.get() + rest_.size(), capacity_ - rest_.size());
  rest_ = {buffer_.get(), rest_.size() + std::max(got, 0)};
  // zlib reports a cut-off stream with its last short read, and not again.
  int code = Z_OK;
  gzerror(file_.get(), &code);
  if (code == Z_ERRNO) {
    read_error_ = absl::ErrnoToStatus(errno, "cannot read the file");
  } else if (code != Z_OK) {
    read_error_ = absl::InvalidArgumentError("the gzip data is damaged or cut off");
  }
  if (got <= 0 || code != Z_OK) file_.reset();
  return got > 0;
}

void LineReader::Advance() {
  if (done_) return;
  ++line_number_;
  size_t end = FindLineEnd(rest_);
  // One byte past the end tells CRLF from CR.
  while (end + 1 >= rest_.size() && end < kMaxLineBytes && Refill()) end = FindLineEnd(rest_);
  terminated_ = end < rest_.size();
  if (!terminated_ && !read_error_.ok()) {
    status_ = line_number_ == 1 ? read_error_ : Error(read_error_.message());
  }
  line_ = rest_.substr(0, end);
  if (line_.size() >= kMaxLineBytes) {
    status_ = Error(absl::StrCat("longer than the limit of ", kMaxLineBytes >> 20, " MiB a line"));
  }
  record_bytes_ += end;
  if (record_bytes_ > kMaxRecordBytes || line_number_ - record_line_ > kMaxRecordLines) {
    status_ = ErrorAtLine(
        record_line_, absl::StrCat("the record goes on past the limit of ", kMaxRecordBytes >> 20,
                                   " MiB or ", kMaxRecordLines, " lines"));
  }
  done_ = rest_.empty() || !status_.ok();
  rest_.remove_prefix(end);
  if (terminated_ && !absl::ConsumePrefix(&rest_, "\r\n")) rest_.remove_prefix(1);
  if (done_) line_ = {};
  absl::ConsumePrefix(&line_, kByteOrderMark);
}

std::string_view LineReader::Peek(size_t bytes) {
  if (done_) return {};
  const size_t taken = rest_.data() - line_.data();
  rest_ = std::string_view(line_.begin(), rest_.end());
  while (rest_.size() < bytes && Refill()) {
  }
  const std::string_view text = rest_.substr(0, bytes);
  line_ = rest_.substr(0, line_.size());
  rest_.remove_prefix(taken);
  return text;
}

absl::Status LineReader::Error(std::string_view cause) const {
  return ErrorAtLine(line_number_, cause);
}

absl::Status ErrorAtLine(int64_t line_number, std::string_view cause) {
  return absl::InvalidArgumentError(absl::StrCat("line ", line_number, ": ", cause));
}

std::string Excerpt(std::string_view text) {
  constexpr size_t kShown = 30;
  return absl::StrCat("'", absl::CHexEscape(text.substr(0, kShown)),
                      text.size() > kShown ? "...'" : "'");
}

}  // namespace bilayer
