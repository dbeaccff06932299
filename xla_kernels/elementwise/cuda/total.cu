// The CUDA kernels of the total ops.
#include "xla_kernels/elementwise/cuda/kernel.h"

namespace jaxcomplex {
namespace {

using namespace scalar;

template <class F, class T>
__global__ void __launch_bounds__(kThreadsPerBlock, 1)
    total_kernel(const ElementwiseCall call, const __grid_constant__ LocatorOf<F> locator) {
  run_total_thread<F, T>(call, locator, thread_index(), thread_count());
}

template <class F>
cudaError_t launch(const ElementwiseCall& call, const Broadcast& broadcast, cudaStream_t stream) {
  if constexpr (kIsTotal<F>) {
    return start(call.is_double ? total_kernel<F, double> : total_kernel<F, float>, call, broadcast,
                 stream);
  } else {
    return cudaSuccess;
  }
}

}  // namespace

#define JC_LAUNCH(name, F) launch<F>,
const Launch kTotalLaunches[] = {JAXCOMPLEX_FOR_EACH_OP(JC_LAUNCH)};

}  // namespace jaxcomplex
