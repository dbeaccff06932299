// The CPU's Memory for products/request.h.
#pragma once

#include <cstddef>
#include <cstdlib>
#include <cstring>
#include <memory>
#include <vector>

namespace jaxcomplex {

// Its blocks are freed when the last copy of it is destroyed. Work that outlives its handler holds
// such a copy.
class HostMemory {
 public:
  void* allocate(size_t bytes) {
    return blocks_.emplace_back(std::malloc(bytes), [](void* block) { std::free(block); }).get();
  }
  static void copy(void* to, const void* from, size_t bytes) { std::memcpy(to, from, bytes); }
  static void clear(void* to, size_t bytes) { std::memset(to, 0, bytes); }

 private:
  std::vector<std::shared_ptr<void>> blocks_;
};

}  // namespace jaxcomplex
