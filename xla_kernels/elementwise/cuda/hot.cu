// The CUDA kernels for ordinary elements.
#include "xla_kernels/elementwise/cuda/kernel.h"

namespace jaxcomplex {
namespace {

using namespace scalar;

// The launch bound of one block for doubles stops ptxas from spilling registers to fit a second
// block on a multiprocessor.
template <class F, class T, int kSlopeSet>
__global__ void __launch_bounds__(kThreadsPerBlock, sizeof(T) == 8 ? 1 : 0)
    hot_kernel(const ElementwiseCall call, const __grid_constant__ LocatorOf<F> locator) {
  run_hot_thread<F, T, kSlopeSet>(call, locator, thread_index(), thread_count());
}

template <class F, int... kSlopeSet>
auto hot_kernel_for(const ElementwiseCall& call, Indices<kSlopeSet...>) {
  const Kernel<F::OperandKinds::kCount> kernels[2][sizeof...(kSlopeSet)] = {
      {hot_kernel<F, float, kSlopeSet>...}, {hot_kernel<F, double, kSlopeSet>...}};
  return kernels[call.is_double][wanted_slopes<F>(call)];
}

template <class F>
cudaError_t launch(const ElementwiseCall& call, const Broadcast& broadcast, cudaStream_t stream) {
  if constexpr (!kIsTotal<F>) {
    if (!is_in_place(call)) {
      return start(hot_kernel_for<F>(call, SlopeSets<F>{}), call, broadcast, stream);
    }
  }
  return cudaSuccess;
}

}  // namespace

#define JC_LAUNCH(name, F) launch<F>,
const Launch kHotLaunches[] = {JAXCOMPLEX_FOR_EACH_OP(JC_LAUNCH)};

#define JC_SIGNATURE(name, F) signature_of<F>(),
const Signature kCudaSignatures[] = {JAXCOMPLEX_FOR_EACH_OP(JC_SIGNATURE)};

}  // namespace jaxcomplex
