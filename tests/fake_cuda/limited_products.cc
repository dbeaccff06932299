// Product handlers that send everything to BLAS under limits of a test's choice, so that small
// operands reach the tiles and batches of products/blas_calls.h.
#include "xla_kernels/products/cpu/blas.h"
#include "xla_kernels/products/cpu/memory.h"
#include "xla_kernels/products/cuda/compute.h"
#include "xla_kernels/products/custom_calls.h"

namespace jaxcomplex {
namespace {

namespace ffi = xla::ffi;

products::Limits limits;
const BlasLibrary* host_blas;

template <class T>
ffi::Error compute_on_host(const products::Request& request, const BlasRoutines<T>& routines) {
  HostMemory memory;
  const auto product = products::prepare<T>(request, memory);
  if (product.has_error()) return product.error();
  if (product->run.k == 0) return ffi::Error::Success();
  CpuBlas<T> blas(routines, limits);
  return products::run_on_blas(blas, *product, request.hermitian);
}

ffi::Error compute(const products::Request& request, cudaStream_t stream, int32_t device,
                   ffi::ScratchAllocator& allocator) {
  if (!host_blas) return compute_on_cuda(request, limits, stream, device, allocator);
  return request.is_single() ? compute_on_host(request, host_blas->single)
                             : compute_on_host(request, host_blas->double_);
}

}  // namespace
}  // namespace jaxcomplex

// They use cuBLAS if `host_blas` is null.
JAXCOMPLEX_EXPORT const jaxcomplex::Target* fake_cuda_limited_targets(
    const jaxcomplex::products::Limits* limits, const jaxcomplex::BlasLibrary* host_blas) {
  jaxcomplex::limits = *limits, jaxcomplex::host_blas = host_blas;
  using jaxcomplex::products::CustomCalls;
  return CustomCalls<jaxcomplex::bind_cuda_contexts, jaxcomplex::compute, cudaStream_t, int32_t,
                     xla::ffi::ScratchAllocator>::kTargets;
}
