// What the three sources of elementwise kernels share.
#pragma once

#include <cuda_runtime.h>

#include "xla_kernels/elementwise/cuda/launch.h"
#include "xla_kernels/elementwise/cuda/thread.h"
#include "xla_kernels/elementwise/every_family.h"

namespace jaxcomplex::scalar {

__device__ inline int64_t thread_index() {
  return int64_t{blockIdx.x} * kThreadsPerBlock + threadIdx.x;
}
__device__ inline int64_t thread_count() { return int64_t{gridDim.x} * kThreadsPerBlock; }

// A kernel takes its locator as a grid constant, which is indexed where it lies and not copied to
// each thread's stack.
template <int kOperands>
using Kernel = void (*)(ElementwiseCall, Locator<kOperands>);

template <int kOperands>
cudaError_t start(Kernel<kOperands> kernel, ElementwiseCall call, const Broadcast& broadcast,
                  cudaStream_t stream) {
  auto locator = Locator<kOperands>::of(broadcast);
  void* arguments[] = {&call, &locator};
  const auto blocks = static_cast<unsigned>(block_count(call.count));
  return cudaLaunchKernel(kernel, blocks, kThreadsPerBlock, arguments, 0, stream);
}

}  // namespace jaxcomplex::scalar
