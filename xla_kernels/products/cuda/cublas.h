// Carries out the calls of products/blas_calls.h with cuBLAS, which is looked up at run time.
#pragma once

#include <cuda_runtime_api.h>

#include <cublas_v2.h>
#include <dlfcn.h>

#include <optional>
#include <string>
#include <type_traits>
#include <utility>

#include "xla_kernels/products/blas_calls.h"
#include "xla_kernels/products/cuda/copy.h"
#include "xla_kernels/runtime/cuda_errors.h"
#include "xla_kernels/runtime/device_memory.h"

namespace jaxcomplex {

// clang-format off
#define JC_CUBLAS_FUNCTIONS(X)                                   \
  X(cublasCreate_v2) X(cublasSetStream_v2) X(cublasSetPointerMode_v2) X(cublasGetStatusString) \
  X(cublasSgemmStridedBatched) X(cublasCgemmStridedBatched) X(cublasCgemv_v2) X(cublasCherk_v2) \
  X(cublasDgemmStridedBatched) X(cublasZgemmStridedBatched) X(cublasZgemv_v2) X(cublasZherk_v2)
// clang-format on

struct CublasLibrary {
#define JC_DECLARE(name) decltype(&::name) name;
  JC_CUBLAS_FUNCTIONS(JC_DECLARE)
#undef JC_DECLARE

  // Finds the copy that JAX has loaded, if it has. These functions are the same in cuBLAS 12
  // and 13.
  static std::optional<CublasLibrary> load(const std::string& name) {
    void* file = dlopen(name.c_str(), RTLD_LAZY);
    if (!file) return std::nullopt;
    CublasLibrary library;
#define JC_FIND(name)                                                     \
  library.name = reinterpret_cast<decltype(&::name)>(dlsym(file, #name)); \
  if (!library.name) return std::nullopt;
    JC_CUBLAS_FUNCTIONS(JC_FIND)
#undef JC_FIND
    return library;
  }
};

// Enqueues work on one stream. After a failure it keeps the error and does nothing more.
template <class T>
class CudaBlas {
  static constexpr bool kSingle = std::is_same_v<T, float>;
  using Complex = std::conditional_t<kSingle, cuComplex, cuDoubleComplex>;

 public:
  CudaBlas(const CublasLibrary& cublas, cublasHandle_t handle, cudaStream_t stream,
           DeviceMemory& memory, products::Limits limits)
      : limits(limits), cublas_(cublas), handle_(handle), stream_(stream), memory_(memory) {
    check(cublas_.cublasSetStream_v2(handle_, stream_));
  }

  const products::Limits limits;

  const std::string& error() const { return error_; }

  T* scratch(int slot, int64_t reals) {
    auto& [data, capacity] = scratch_[slot];
    if (reals > capacity) {
      data = static_cast<T*>(memory_.allocate(reals * sizeof(T)));
      capacity = data ? reals : 0;
    }
    return data;
  }

  void operator()(const products::Gemm<T>& call) {
    const auto& [real, m, n, k, count, a, b, out, given_alpha, accumulate] = call;
    const auto [alpha, beta] = scalars(given_alpha, accumulate);
    if (!error_.empty()) return;
    if (real) {
      check(choose(cublas_.cublasSgemmStridedBatched, cublas_.cublasDgemmStridedBatched)(
          handle_, operation(a.op), operation(b.op), m, n, k, alpha, a.data, a.leading,
          a.batch_stride, b.data, b.leading, b.batch_stride, beta, out.data, out.leading,
          out.batch_stride, count));
    } else {
      check(choose(cublas_.cublasCgemmStridedBatched, cublas_.cublasZgemmStridedBatched)(
          handle_, operation(a.op), operation(b.op), m, n, k, complex(alpha), complex(a.data),
          a.leading, a.batch_stride, complex(b.data), b.leading, b.batch_stride, complex(beta),
          complex(out.data), out.leading, out.batch_stride, count));
    }
  }

  void operator()(const products::Gemv<T>& call) {
    const auto& [rows, columns, a, x, x_step, y, y_step, given_alpha, accumulate] = call;
    const auto [alpha, beta] = scalars(given_alpha, accumulate);
    if (!error_.empty()) return;
    check(choose(cublas_.cublasCgemv_v2, cublas_.cublasZgemv_v2)(
        handle_, operation(a.op), rows, columns, complex(alpha), complex(a.data), a.leading,
        complex(x), x_step, complex(beta), complex(y), y_step));
  }

  void operator()(const products::Herk<T>& call) {
    const auto& [n, k, a, out, accumulate] = call;
    const auto [alpha, beta] = scalars(nullptr, accumulate);
    if (!error_.empty()) return;
    check(choose(cublas_.cublasCherk_v2, cublas_.cublasZherk_v2)(
        handle_, CUBLAS_FILL_MODE_LOWER, operation(a.op), n, k, alpha, complex(a.data), a.leading,
        beta, complex(out.data), out.leading));
  }

  void operator()(const products::Copy<T>& copy) {
    if (error_.empty()) check(launch(copy, stream_));
  }
  void operator()(const products::Mirror<T>& mirror) {
    if (error_.empty()) check(launch(mirror, stream_));
  }

 private:
  alignas(Complex) static constexpr T kOne[] = {1, 0};
  alignas(Complex) static constexpr T kZero[] = {0, 0};

  template <class Single, class Double>
  static auto choose(Single single, Double double_) {
    if constexpr (kSingle) {
      return single;
    } else {
      return double_;
    }
  }
  static Complex* complex(T* pairs) { return reinterpret_cast<Complex*>(pairs); }
  static const Complex* complex(const T* pairs) { return reinterpret_cast<const Complex*>(pairs); }
  static cublasOperation_t operation(char op) {
    return op == 'N' ? CUBLAS_OP_N : op == 'T' ? CUBLAS_OP_T : CUBLAS_OP_C;
  }

  // alpha and beta. A call that has an alpha, on the device, always accumulates.
  std::pair<const T*, const T*> scalars(const T* alpha, bool accumulate) {
    check(cublas_.cublasSetPointerMode_v2(
        handle_, alpha ? CUBLAS_POINTER_MODE_DEVICE : CUBLAS_POINTER_MODE_HOST));
    if (!alpha) return {kOne, accumulate ? kOne : kZero};
    const T* one = nullptr;
    check(find_one_on_device(&one));
    return {alpha, one};
  }

  void check(cudaError_t status) {
    if (status != cudaSuccess && error_.empty()) error_ = explain(status);
  }
  void check(cublasStatus_t status) {
    if (status != CUBLAS_STATUS_SUCCESS && error_.empty()) {
      error_ = cublas_.cublasGetStatusString(status);
    }
  }

  const CublasLibrary& cublas_;
  cublasHandle_t handle_;
  cudaStream_t stream_;
  DeviceMemory& memory_;
  std::pair<T*, int64_t> scratch_[products::kScratchSlots] = {};
  std::string error_;
};

}  // namespace jaxcomplex
