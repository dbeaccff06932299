// Stands in for what nvcc adds to C++, so that a .cu file compiles for the host. A launch runs its
// threads one after another, which suits only kernels whose threads never wait for each other.
#pragma once

#include <cuda_runtime_api.h>

#include <cstddef>
#include <functional>
#include <utility>

#define __global__
#define __device__
#define __grid_constant__
#define __launch_bounds__(...)
#define __align__(bytes) __attribute__((aligned(bytes)))

inline thread_local dim3 gridDim, blockDim, blockIdx, threadIdx;

namespace fake_cuda {

cudaError_t launch(const std::function<void()>& thread, dim3 grid, dim3 block, size_t shared_bytes,
                   cudaStream_t stream);
cudaError_t locate_symbol(void** address, const void* symbol, size_t bytes);

template <class... Parameters, size_t... kIndices>
void call(void (*kernel)(Parameters...), void** arguments, std::index_sequence<kIndices...>) {
  kernel(*static_cast<Parameters*>(arguments[kIndices])...);
}

}  // namespace fake_cuda

template <class... Parameters>
cudaError_t cudaLaunchKernel(void (*kernel)(Parameters...), dim3 grid, dim3 block, void** arguments,
                             size_t shared_bytes, cudaStream_t stream) {
  static_assert((sizeof(Parameters) + ...) <= 4096, "a kernel's parameters are limited to 4 KB");
  const auto thread = [=] {
    fake_cuda::call(kernel, arguments, std::index_sequence_for<Parameters...>());
  };
  return fake_cuda::launch(thread, grid, block, shared_bytes, stream);
}

template <class T>
cudaError_t cudaGetSymbolAddress(void** address, const T& symbol) {
  return fake_cuda::locate_symbol(address, &symbol, sizeof symbol);
}
