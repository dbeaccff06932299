// The CUDA runtime on the host. Work is done at once, and must be on the stream that XLA gave.
#include <cuda_runtime.h>

#include <cstring>

#include "tests/fake_cuda/device.h"

using fake_cuda::Device;
using fake_cuda::Extent;
using fake_cuda::fake_cuda_settings;

namespace {

bool require(bool kept, const char* rule) { return Device::current().require(kept, rule); }
bool on_stream(cudaStream_t stream) {
  return require(stream == Device::stream(), "work is enqueued on XLA's stream");
}
bool on_device(const Extent& extent) {
  return require(Device::current().holds(extent), "a copy or fill stays within device memory");
}

}  // namespace

const char* cudaGetErrorString(cudaError_t) { return "CUDA's own words"; }

cudaError_t cudaDriverGetVersion(int* version) {
  *version = static_cast<int>(fake_cuda_settings.driver_version);
  return cudaSuccess;
}

cudaError_t cudaGetDevice(int* device) {
  *device = 0;
  return cudaSuccess;
}

cudaError_t cudaDeviceGetAttribute(int* value, cudaDeviceAttr attribute, int device) {
  if (!require(device == 0, "a device ordinal is that of a device")) return cudaErrorInvalidValue;
  const auto capability = static_cast<int>(fake_cuda_settings.compute_capability);
  *value = attribute == cudaDevAttrComputeCapabilityMajor ? capability / 10 : capability % 10;
  return cudaSuccess;
}

cudaError_t cudaMemcpyAsync(void* to, const void* from, size_t bytes, cudaMemcpyKind kind,
                            cudaStream_t stream) {
  const Extent target(to, bytes), source(from, bytes);
  if (!on_stream(stream) || !on_device(target) || !on_device(source) ||
      !require(kind == cudaMemcpyDeviceToDevice, "a copy's kind matches its pointers") ||
      !require(!target.overlaps(source), "a copy's source and target do not overlap")) {
    return cudaErrorInvalidValue;
  }
  std::memcpy(to, from, bytes);
  return static_cast<cudaError_t>(fake_cuda_settings.copy_status);
}

cudaError_t cudaMemsetAsync(void* to, int value, size_t bytes, cudaStream_t stream) {
  if (!on_stream(stream) || !on_device({to, bytes})) return cudaErrorInvalidValue;
  std::memset(to, value, bytes);
  return static_cast<cudaError_t>(fake_cuda_settings.copy_status);
}

cudaError_t fake_cuda::launch(const std::function<void()>& thread, dim3 grid, dim3 block,
                              size_t shared_bytes, cudaStream_t stream) {
  if (!on_stream(stream) ||
      !require(grid.x >= 1 && grid.x <= INT32_MAX, "a grid has 1 to 2^31 - 1 blocks") ||
      !require(block.x >= 1 && block.x <= 1024, "a block has 1 to 1024 threads") ||
      !require(grid.y == 1 && grid.z == 1 && block.y == 1 && block.z == 1 && shared_bytes == 0,
               "the fake CUDA has one dimension and no shared memory")) {
    return cudaErrorInvalidValue;
  }
  if (fake_cuda_settings.launch_status != cudaSuccess) {
    return static_cast<cudaError_t>(fake_cuda_settings.launch_status);
  }
  gridDim = grid, blockDim = block;
  for (blockIdx.x = 0; blockIdx.x < grid.x; ++blockIdx.x) {
    for (threadIdx.x = 0; threadIdx.x < block.x; ++threadIdx.x) thread();
  }
  return cudaSuccess;
}

// Finding a symbol loads the code that holds it, so it fails as a launch would.
cudaError_t fake_cuda::locate_symbol(void** address, const void* symbol, size_t bytes) {
  Device::current().add_symbol({symbol, bytes});
  *address = const_cast<void*>(symbol);
  return static_cast<cudaError_t>(fake_cuda_settings.launch_status);
}
