// The pretended GPU, as one call of a handler sees it.
#pragma once

#include <cuda_runtime_api.h>

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

namespace fake_cuda {

// What a test asks of the device. Settings in __init__.py has the same fields.
struct Settings {
  // The operand of this index, if any, starts `shift` bytes after the start of that result.
  int64_t overlapping_operand, overlapped_result, shift;
  int64_t launch_status, copy_status;  // what every launch, and every copy or fill, returns
  int64_t driver_version, compute_capability;
  int64_t out_of_memory;
};
extern "C" __attribute__((visibility("default"))) Settings fake_cuda_settings;

// Bytes [begin, end).
struct Extent {
  const char *begin, *end;

  Extent(const void* data, size_t bytes)
      : begin(static_cast<const char*>(data)), end(begin + bytes) {}
  bool overlaps(const Extent& other) const {
    return begin < end && other.begin < other.end && begin < other.end && other.begin < end;
  }
};

// Made for each call, on the thread that runs it.
class Device {
 public:
  Device();
  ~Device();
  Device(const Device&) = delete;
  static Device& current();

  // One for each thread, and never the default stream.
  static cudaStream_t stream();

  // Memory full of huge numbers, aligned as asked and no better. NaNs would pass for the marks
  // that the elementwise kernels leave.
  char* allocate(size_t bytes, size_t alignment);
  void add_symbol(const Extent& extent) { memory_.push_back(extent); }
  bool holds(const Extent& extent) const;

  // Keeps the first rule that is broken, so that the call fails even if the handler ignores it.
  bool require(bool kept, const char* rule);
  // That rule, or nothing. Also looks for writes beside the allocations.
  std::string broken_rule();

 private:
  struct Block {
    std::vector<char> storage;
    Extent used;
  };
  std::vector<Block> blocks_;
  std::vector<Extent> memory_;
  std::string broken_rule_;
};

}  // namespace fake_cuda
