// The XLA custom calls of the elementwise ops, on CUDA.
#include "xla_kernels/elementwise/cuda/launch.h"
#include "xla_kernels/elementwise/ffi.h"
#include "xla_kernels/runtime/cuda_errors.h"
#include "xla_kernels/runtime/device_memory.h"

namespace jaxcomplex {
namespace {

namespace ffi = xla::ffi;

const Signature& signature_of(int op) { return kCudaSignatures[op]; }

ffi::Error reported(cudaError_t status) {
  if (status == cudaSuccess) return ffi::Error::Success();
  return ffi::Error::Internal("jaxcomplex: an elementwise op failed on CUDA: " + explain(status));
}

ffi::Error run(int op, cudaStream_t stream, ffi::ScratchAllocator& allocator,
               ffi::Dictionary attributes, ffi::RemainingArgs args, ffi::RemainingRets rets) {
  const auto checked = CallReader(args, rets).read(op, attributes, signature_of);
  if (checked.has_error()) return checked.error();
  ElementwiseCall call = checked->call;
  DeviceMemory memory(stream, allocator);
  for (int i = 0; i < kMaxOperands; ++i) {
    if (checked->bytes_to_copy[i] == 0) continue;
    call.operands[i] = memory.set_aside(call.operands[i], checked->bytes_to_copy[i]);
    if (!call.operands[i]) return no_memory_for_operand();
  }
  cudaError_t status = memory.status();
  for (const Launch* launches : {kHotLaunches, kColdLaunches, kTotalLaunches}) {
    if (status != cudaSuccess || call.count == 0) break;
    status = launches[checked->op](call, checked->broadcast, stream);
  }
  return reported(status);
}

}  // namespace

// Not marked as fit for command buffers: a replayed graph would use a copy's memory after its
// release.
const ffi::Ffi* bind_elementwise(int op) {
  return ffi::Ffi::Bind()
      .Ctx<ffi::PlatformStream<cudaStream_t>>()
      .Ctx<ffi::ScratchAllocator>()
      .Attrs()
      .RemainingArgs()
      .RemainingRets()
      .To([op](cudaStream_t stream, ffi::ScratchAllocator allocator, ffi::Dictionary attributes,
               ffi::RemainingArgs args, ffi::RemainingRets rets) {
        return run(op, stream, allocator, attributes, args, rets);
      })
      .release();
}

}  // namespace jaxcomplex

JAXCOMPLEX_EXPORT const jaxcomplex::Target* jaxcomplex_elementwise_targets() {
  return jaxcomplex::kElementwiseTargets;
}
