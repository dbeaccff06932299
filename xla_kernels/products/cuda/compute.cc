#include "xla_kernels/products/cuda/compute.h"

#include <map>
#include <mutex>
#include <optional>
#include <string>
#include <utility>

#include "xla_kernels/products/cuda/cublas.h"
#include "xla_kernels/runtime/cuda_errors.h"
#include "xla_kernels/runtime/device_memory.h"
#include "xla_kernels/runtime/target_table.h"

namespace jaxcomplex {
namespace {

namespace ffi = xla::ffi;

// Python names the cuBLAS of JAX's plugin as it imports the package, before any product runs.
std::string cublas_name = "libcublas.so." + std::to_string(CUBLAS_VER_MAJOR);

// Null if there is none. A later call looks again, as JAX may have loaded it since.
const CublasLibrary* find_cublas() {
  static std::mutex mutex;
  static std::optional<CublasLibrary> library;
  const std::lock_guard lock(mutex);
  if (!library) library = CublasLibrary::load(cublas_name);
  return library ? &*library : nullptr;
}

// A cuBLAS handle has a workspace and settings, so each stream has its own, used by one thread at
// a time. They last until the process ends.
struct Handle {
  std::mutex mutex;
  cublasHandle_t handle = nullptr;
};

Handle& handle_of(int32_t device, cudaStream_t stream) {
  static std::mutex mutex;
  static auto* handles = new std::map<std::pair<int32_t, cudaStream_t>, Handle>;
  const std::lock_guard lock(mutex);
  return (*handles)[{device, stream}];
}

ffi::Error failure(const std::string& reason) {
  return ffi::Error::Internal("jaxcomplex: a matrix product failed on CUDA: " + reason);
}

template <class T>
ffi::Error compute_as(const products::Request& request, const products::Limits& limits,
                      cudaStream_t stream, int32_t device, ffi::ScratchAllocator& allocator) {
  DeviceMemory memory(stream, allocator);
  const auto product = products::prepare<T>(request, memory);
  if (product.has_error()) return product.error();
  if (memory.status() != cudaSuccess) return failure(explain(memory.status()));
  if (product->run.k == 0) return ffi::Error::Success();

  const CublasLibrary* cublas = find_cublas();
  if (!cublas) return failure(cublas_name + " was not found. Install JAX with its CUDA libraries.");
  auto& [mutex, handle] = handle_of(device, stream);
  const std::lock_guard lock(mutex);
  if (!handle) {
    cublasHandle_t created;
    const cublasStatus_t status = cublas->cublasCreate_v2(&created);
    if (status != CUBLAS_STATUS_SUCCESS) return failure(cublas->cublasGetStatusString(status));
    handle = created;
  }
  CudaBlas<T> blas(*cublas, handle, stream, memory, limits);
  const ffi::Error error = products::run_on_blas(blas, *product, request.hermitian);
  return blas.error().empty() ? error : failure(blas.error());
}

}  // namespace

ffi::Error compute_on_cuda(const products::Request& request, const products::Limits& limits,
                           cudaStream_t stream, int32_t device, ffi::ScratchAllocator& allocator) {
  return request.is_single() ? compute_as<float>(request, limits, stream, device, allocator)
                             : compute_as<double>(request, limits, stream, device, allocator);
}

}  // namespace jaxcomplex

JAXCOMPLEX_EXPORT void jaxcomplex_set_cublas_name(const char* name) {
  jaxcomplex::cublas_name = name;
}
JAXCOMPLEX_EXPORT int jaxcomplex_load_cublas() { return jaxcomplex::find_cublas() != nullptr; }
