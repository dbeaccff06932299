// The CUDA kernels for the elements that the hot ones leave out.
#define JAXCOMPLEX_COLD_CODE

#include "xla_kernels/elementwise/cuda/kernel.h"

namespace jaxcomplex {
namespace {

using namespace scalar;

// Most threads only read one value and end, which is quicker the more blocks run at once.
template <class F>
__global__ void __launch_bounds__(kThreadsPerBlock, 2)
    cold_kernel(const ElementwiseCall call, const __grid_constant__ LocatorOf<F> locator) {
  run_cold_thread<F>(call, locator, thread_index(), thread_count());
}

template <class F>
cudaError_t launch(const ElementwiseCall& call, const Broadcast& broadcast, cudaStream_t stream) {
  if constexpr (kIsTotal<F>) {
    return cudaSuccess;
  } else {
    return start(cold_kernel<F>, call, broadcast, stream);
  }
}

}  // namespace

#define JC_LAUNCH(name, F) launch<F>,
const Launch kColdLaunches[] = {JAXCOMPLEX_FOR_EACH_OP(JC_LAUNCH)};

}  // namespace jaxcomplex
