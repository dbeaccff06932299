// Starts the batched jobs' kernels. nvcc compiles them apart from XLA's headers.
#pragma once

#include <cuda_runtime_api.h>

#include "xla_kernels/batched/call.h"

namespace jaxcomplex {

struct CudaJob {
  JobRow row;
  cudaError_t (*launch)(BatchedCall call, cudaStream_t stream);
};

extern const CudaJob kCudaJobs[];

}  // namespace jaxcomplex
