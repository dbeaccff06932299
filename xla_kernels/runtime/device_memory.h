// Scratch memory on a CUDA device, and copies there. It is the Memory of products/request.h.
#pragma once

#include <cuda_runtime_api.h>

#include <cstddef>

#include "xla/ffi/api/ffi.h"

namespace jaxcomplex {

// Enqueues work on one stream. After a failure it keeps the error and does nothing more.
class DeviceMemory {
 public:
  DeviceMemory(cudaStream_t stream, xla::ffi::ScratchAllocator& allocator)
      : stream_(stream), allocator_(allocator) {}

  cudaError_t status() const { return status_; }

  // Aligned for a complex128.
  void* allocate(size_t bytes) { return allocator_.Allocate(bytes, 16).value_or(nullptr); }
  void copy(void* to, const void* from, size_t bytes) {
    if (status_ != cudaSuccess) return;
    status_ = cudaMemcpyAsync(to, from, bytes, cudaMemcpyDeviceToDevice, stream_);
  }
  void clear(void* to, size_t bytes) {
    if (status_ == cudaSuccess) status_ = cudaMemsetAsync(to, 0, bytes, stream_);
  }
  // A copy of an operand that overlaps a result, or null for want of memory.
  const void* set_aside(const void* operand, size_t bytes) {
    void* place = allocate(bytes);
    if (place) copy(place, operand, bytes);
    return place;
  }

 private:
  cudaStream_t stream_;
  xla::ffi::ScratchAllocator& allocator_;
  cudaError_t status_ = cudaSuccess;
};

inline xla::ffi::Error no_memory_for_operand() {
  return {xla::ffi::ErrorCode::kResourceExhausted,
          "jaxcomplex: no memory to copy an operand that overlaps the result"};
}

}  // namespace jaxcomplex
