// Memory for the reference tables, which queries read all over.

#pragma once

#include <sys/mman.h>

#include <cstddef>
#include <memory>
#include <new>

namespace bilayer {

// The values start undefined, on a cache line's boundary. Where the system has huge pages, a large
// array asks for them: it then fills sooner, and a read seldom waits for its page to be looked up.
template <class Value>
class LargeArray {
 public:
  explicit LargeArray(size_t size) {
    constexpr size_t kLine = 64, kHugePage = size_t{2} << 20;
    const size_t bytes = size * sizeof(Value);
    const std::align_val_t alignment{bytes < kHugePage ? kLine : kHugePage};
    values_ = {static_cast<Value*>(operator new(bytes, alignment)), Free{alignment}};
#ifdef MADV_HUGEPAGE
    if (bytes >= kHugePage) madvise(values_.get(), bytes, MADV_HUGEPAGE);
#endif
  }

  Value& operator[](size_t index) { return values_[index]; }
  const Value& operator[](size_t index) const { return values_[index]; }

 private:
  struct Free {
    void operator()(Value* values) const { operator delete(values, alignment); }
    std::align_val_t alignment;
  };

  std::unique_ptr<Value[], Free> values_;
};

}  // namespace bilayer
