// The XLA custom calls of the Riccati-Bessel functions, on CUDA.
#include "xla_kernels/riccati/cuda/launch.h"
#include "xla_kernels/riccati/custom_calls.h"
#include "xla_kernels/runtime/cuda_errors.h"
#include "xla_kernels/runtime/device_memory.h"
#include "xla_kernels/runtime/overlap.h"

namespace jaxcomplex {

namespace ffi = xla::ffi;

const ffi::Ffi* bind_riccati(RiccatiFunction function) {
  return ffi::Ffi::Bind()
      .Ctx<ffi::PlatformStream<cudaStream_t>>()
      .Ctx<ffi::ScratchAllocator>()
      .Arg<ffi::AnyBuffer>()
      .Ret<ffi::AnyBuffer>()
      .To([function](cudaStream_t stream, ffi::ScratchAllocator allocator, ffi::AnyBuffer z,
                     ffi::Result<ffi::AnyBuffer> rows) -> ffi::Error {
        auto call = read_riccati_call(function, z, *rows);
        if (call.has_error()) return call.error();
        DeviceMemory memory(stream, allocator);
        if (overlap(z, *rows)) {
          call->z = memory.set_aside(call->z, z.size_bytes());
          if (!call->z) return no_memory_for_operand();
        }
        cudaError_t status = memory.status();
        if (status == cudaSuccess) status = launch_riccati(*call, stream);
        if (status == cudaSuccess) return ffi::Error::Success();
        return ffi::Error::Internal("jaxcomplex: a Riccati-Bessel function failed on CUDA: " +
                                    explain(status));
      })
      .release();
}

}  // namespace jaxcomplex

JAXCOMPLEX_EXPORT const jaxcomplex::Target* jaxcomplex_riccati_targets() {
  return jaxcomplex::kRiccatiTargets;
}
