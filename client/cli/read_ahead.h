// Parses files on several threads, and gives their records in order.

#pragma once

#include <deque>
#include <future>
#include <optional>
#include <string>
#include <vector>

#include "core/io/record_reader.h"

namespace bilayer {

// Gives what MultiFileReader does. Memory and open files are bounded, since only the first record
// of a file is read ahead, and never from a pipe. Not thread-safe.
class ReadAhead {
 public:
  // With no `spare_cpus`, it reads each file only when asked.
  ReadAhead(std::vector<std::string> files, int spare_cpus);

  std::optional<Record> Next();

 private:
  // A run of files. The first few may have been read.
  struct Chunk {
    std::deque<Record> records;
    std::optional<RecordReader> reader;  // Of the last of those, if it goes on.
    size_t next = 0;
    size_t end = 0;
  };

  // The next files that no chunk has.
  Chunk Assign();
  Chunk Read(Chunk chunk) const;

  const std::vector<std::string> files_;
  const size_t threads_;
  size_t unassigned_ = 0;
  Chunk current_;
  std::deque<std::future<Chunk>> ahead_;  // Last, so that the threads end before the rest.
};

}  // namespace bilayer
