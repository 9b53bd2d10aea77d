#include "client/cli/read_ahead.h"

#include <algorithm>
#include <filesystem>

namespace bilayer {
namespace {

constexpr size_t kChunkFiles = 64;
constexpr size_t kChunkScores = size_t{4} << 20;
// More would wait on the one thread that sends.
constexpr int kMostThreads = 8;

}  // namespace

// The first chunk is read as it is needed, so that the first row does not wait for it.
ReadAhead::ReadAhead(std::vector<std::string> files, int spare_cpus)
    : files_(std::move(files)), threads_(std::min(spare_cpus, kMostThreads)), current_(Assign()) {}

ReadAhead::Chunk ReadAhead::Assign() {
  const size_t first = unassigned_;
  unassigned_ = threads_ == 0 ? files_.size() : std::min(first + kChunkFiles, files_.size());
  return {.next = first, .end = unassigned_};
}

ReadAhead::Chunk ReadAhead::Read(Chunk chunk) const {
  std::error_code ignored;
  for (size_t scores = 0; chunk.next < chunk.end && scores < kChunkScores && !chunk.reader;) {
    const std::string& file = files_[chunk.next];
    if (file == "-" || !std::filesystem::is_regular_file(file, ignored)) break;
    ++chunk.next;
    RecordReader reader = RecordReader::FromFile(file);
    const Record& first = chunk.records.emplace_back(reader.Next().value_or(Record()));
    scores += first.protein.scores.size();
    if (!first.last) chunk.reader = std::move(reader);
  }
  return chunk;
}

std::optional<Record> ReadAhead::Next() {
  while (current_.records.empty()) {
    while (unassigned_ < files_.size() && ahead_.size() <= threads_)
      ahead_.push_back(std::async(std::launch::async, &ReadAhead::Read, this, Assign()));
    if (std::optional<Record> record = current_.reader ? current_.reader->Next() : std::nullopt)
      return record;
    if (current_.next < current_.end) {
      current_.reader = RecordReader::FromFile(files_[current_.next++]);
      continue;
    }
    if (ahead_.empty()) return std::nullopt;
    current_ = ahead_.front().get();
    ahead_.pop_front();
  }
  Record record = std::move(current_.records.front());
  current_.records.pop_front();
  return record;
}

}  // namespace bilayer
