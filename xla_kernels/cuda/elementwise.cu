// The CUDA kernels of the elementwise ops.
#include <cuda_runtime.h>

#include "xla_kernels/cuda/elementwise_launch.h"
#include "xla_kernels/cuda/elementwise_thread.h"
#include "xla_kernels/op_table.h"

namespace jaxcomplex {
namespace {

using namespace scalar;

// Two blocks to a multiprocessor at the least, which leaves a thread 128 registers.
template <class F, class T, int kSlopes>
__global__ void __launch_bounds__(kThreadsPerBlock, 2)
    elementwise_kernel(const ElementwiseCall call) {
  run_thread<F, T, kSlopes>(call, int64_t{blockIdx.x} * kThreadsPerBlock + threadIdx.x,
                            int64_t{gridDim.x} * kThreadsPerBlock);
}

struct Kernel {
  Signature signature;
  void (*variants[2][2])(ElementwiseCall);  // by is_double, then by with_slopes
};

#define JC_KERNEL_ROW(name, F)                                                   \
  {kSignatureOf<F>,                                                              \
   {{elementwise_kernel<F, float, 0>, elementwise_kernel<F, float, F::kSlopes>}, \
    {elementwise_kernel<F, double, 0>, elementwise_kernel<F, double, F::kSlopes>}}},
const Kernel kKernels[] = {JAXCOMPLEX_FOR_EACH_OP(JC_KERNEL_ROW)};

}  // namespace

Signature cuda_signature_of(int op) { return kKernels[op].signature; }

cudaError_t launch_elementwise(int op, ElementwiseCall call, cudaStream_t stream) {
  if (call.count == 0) return cudaSuccess;
  void* arguments[] = {&call};
  return cudaLaunchKernel(kKernels[op].variants[call.is_double][call.with_slopes],
                          static_cast<unsigned>(block_count(call.count)), kThreadsPerBlock,
                          arguments, 0, stream);
}

}  // namespace jaxcomplex
