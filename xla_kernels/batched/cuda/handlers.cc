// The XLA custom calls of the batched jobs, on CUDA.
#include "xla_kernels/batched/cuda/launch.h"
#include "xla_kernels/batched/custom_calls.h"
#include "xla_kernels/runtime/cuda_errors.h"
#include "xla_kernels/runtime/device_memory.h"
#include "xla_kernels/runtime/overlap.h"

namespace jaxcomplex::batched {

const JobRow& row_of(int job) { return kCudaJobs[job].row; }

static ffi::Error run_on_cuda(int job, cudaStream_t stream, ffi::ScratchAllocator& allocator,
                              const Buffers& buffers, BatchedCall call) {
  DeviceMemory memory(stream, allocator);
  for (int k = 0; k < call.operands; ++k) {
    const auto overlaps = [&](const ffi::AnyBuffer& result) { return overlap(buffers[k], result); };
    if (std::none_of(buffers.begin() + call.operands, buffers.end(), overlaps)) continue;
    void*& data = call.arrays[k].data;
    data = const_cast<void*>(memory.set_aside(data, buffers[k].size_bytes()));
    if (!data) return no_memory_for_operand();
  }
  cudaError_t status = memory.status();
  if (status == cudaSuccess) status = kCudaJobs[job].launch(call, stream);
  if (status == cudaSuccess) return ffi::Error::Success();
  return ffi::Error::Internal(subject(row_of(job)) + " failed on CUDA: " + explain(status));
}

const ffi::Ffi* bind(int job) {
  return ffi::Ffi::Bind()
      .Ctx<ffi::PlatformStream<cudaStream_t>>()
      .Ctx<ffi::ScratchAllocator>()
      .RemainingArgs()
      .RemainingRets()
      .Attrs()
      .To([job](cudaStream_t stream, ffi::ScratchAllocator allocator, ffi::RemainingArgs operands,
                ffi::RemainingRets results, ffi::Dictionary attributes) -> ffi::Error {
        const Buffers buffers = buffers_of(operands, results);
        const auto call = read_call(row_of(job), buffers, operands.size(), attributes);
        if (call.has_error()) return call.error();
        return run_on_cuda(job, stream, allocator, buffers, *call);
      })
      .release();
}

}  // namespace jaxcomplex::batched

JAXCOMPLEX_EXPORT const jaxcomplex::Target* jaxcomplex_batched_targets() {
  return jaxcomplex::batched::targets();
}
