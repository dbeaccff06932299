// The batched jobs on CUDA, with a thread for each item.
#define JAXCOMPLEX_LARGEST_MATRIX 4

#include <cuda_runtime.h>

#include "xla_kernels/batched/cuda/launch.h"
#include "xla_kernels/batched/items.h"
#include "xla_kernels/batched/job_table.h"

namespace jaxcomplex {
namespace {

using namespace scalar;

// Items may be long and few, so small blocks spread them over more of the device.
constexpr int kThreads = 32;

template <class Job, class T>
__global__ void __launch_bounds__(kThreads, 1)
    job_kernel(const __grid_constant__ BatchedCall call) {
  const int64_t threads = int64_t{gridDim.x} * kThreads;
  for (int64_t i = int64_t{blockIdx.x} * kThreads + threadIdx.x; i < call.count; i += threads) {
    run_items<Job, T>(call, i, i + 1);
  }
}

template <class Job>
cudaError_t launch(BatchedCall call, cudaStream_t stream) {
  if (call.count == 0) return cudaSuccess;
  const int64_t blocks = (call.count + kThreads - 1) / kThreads;
  void* arguments[] = {&call};
  const auto kernel = call.is_double ? job_kernel<Job, double> : job_kernel<Job, float>;
  return cudaLaunchKernel(kernel, static_cast<unsigned>(blocks < 65536 ? blocks : 65536), kThreads,
                          arguments, 0, stream);
}

}  // namespace

#define JC_CUDA_JOB(name, signature, Job, variant) \
  {JC_JOB_ROW(name, signature, Job, variant), launch<Job>},
const CudaJob kCudaJobs[] = {JAXCOMPLEX_FOR_EACH_JOB(JC_CUDA_JOB){}};

}  // namespace jaxcomplex
