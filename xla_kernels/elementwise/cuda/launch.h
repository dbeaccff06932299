// The boundary between nvcc's code and XLA's headers, which only the host compiler reads.
#pragma once

#include <cuda_runtime_api.h>

#include "xla_kernels/elementwise/broadcast.h"
#include "xla_kernels/elementwise/op_table.h"

namespace jaxcomplex {

// Starts one of the kernels that thread.h describes, or nothing if the op or the call needs none.
using Launch = cudaError_t (*)(const ElementwiseCall&, const Broadcast&, cudaStream_t);

extern const Signature kCudaSignatures[kOpCount];
extern const Launch kHotLaunches[kOpCount], kColdLaunches[kOpCount], kTotalLaunches[kOpCount];

}  // namespace jaxcomplex
