// cuBLAS on the host. Every routine is one plain product, after checks of its arguments.
#include <cublas_v2.h>

#include <algorithm>
#include <complex>
#include <cstdint>
#include <deque>
#include <mutex>
#include <type_traits>
#include <vector>

#include "tests/fake_cuda/device.h"

struct cublasContext {
  cudaStream_t stream = nullptr;
  cublasPointerMode_t pointer_mode = CUBLAS_POINTER_MODE_HOST;
};

namespace fake_cuda {
namespace {

using Number = std::complex<double>;

bool require(bool kept, const char* rule) { return Device::current().require(kept, rule); }

template <class E>
Number read(const E& entry) {
  if constexpr (std::is_floating_point_v<E>) {
    return entry;
  } else {
    return {entry.x, entry.y};
  }
}

template <class E>
void write(E& entry, Number value) {
  if constexpr (std::is_floating_point_v<E>) {
    entry = value.real();
  } else {
    entry.x = value.real(), entry.y = value.imag();
  }
}

// Without the recovery of infinities that std::complex has and BLAS lacks.
Number times(Number a, Number b) {
  return {a.real() * b.real() - a.imag() * b.imag(), a.real() * b.imag() + a.imag() * b.real()};
}

template <class E>
bool is_aligned(const E* data) {
  return require(data && reinterpret_cast<uintptr_t>(data) % alignof(E) == 0,
                 "a pointer is aligned for its type");
}

// A batch of column-major matrices. `rows` and `columns` are those after `op`.
template <class E>
struct Batch {
  const E* data;
  cublasOperation_t op;
  int64_t rows, columns, leading, stride = 0, count = 1;

  int64_t stored_rows() const { return op == CUBLAS_OP_N ? rows : columns; }
  int64_t offset(int64_t i, int64_t j, int64_t item) const {
    return item * stride + (op == CUBLAS_OP_N ? i + j * leading : j + i * leading);
  }
  Number at(int64_t i, int64_t j, int64_t item) const {
    const Number entry = read(data[offset(i, j, item)]);
    return op == CUBLAS_OP_C ? std::conj(entry) : entry;
  }
  int64_t span() const {
    return rows && columns && count ? offset(rows - 1, columns - 1, count - 1) + 1 : 0;
  }
  Extent extent() const { return {data, span() * sizeof(E)}; }

  bool is_valid() const {
    return require(rows >= 0 && columns >= 0 && count >= 0 && stride >= 0, "no size is negative") &&
           require(leading >= std::max<int64_t>(1, stored_rows()),
                   "a leading dimension is at least the stored rows, and a step at least 1") &&
           is_aligned(data) &&
           require(Device::current().holds(extent()), "a matrix lies within device memory");
  }
};

// A vector is a row whose leading dimension is its step, read transposed.
template <class E>
Batch<E> column(const E* data, int length, int step) {
  return {data, CUBLAS_OP_T, length, 1, step};
}

template <class E>
bool is_valid_scalar(cublasHandle_t handle, const E* scalar) {
  return is_aligned(scalar) && require(Device::current().holds({scalar, sizeof(E)}) ==
                                           (handle->pointer_mode == CUBLAS_POINTER_MODE_DEVICE),
                                       "alpha and beta are where the pointer mode says");
}

// c = alpha a b + beta c. With a `triangle`, c is Hermitian and only that half is touched.
template <class E, class Scalar>
cublasStatus_t multiply(cublasHandle_t handle, const Scalar* alpha, const Batch<E>& a,
                        const Batch<E>& b, const Scalar* beta, const Batch<E>& c,
                        const cublasFillMode_t* triangle = nullptr) {
  const Extent result = c.extent();
  if (!require(handle->stream == Device::stream(), "cuBLAS works on XLA's stream") ||
      !a.is_valid() || !b.is_valid() || !c.is_valid() || !is_valid_scalar(handle, alpha) ||
      !is_valid_scalar(handle, beta) ||
      !require(!result.overlaps(a.extent()) && !result.overlaps(b.extent()) &&
                   !result.overlaps({alpha, sizeof *alpha}),
               "a routine's result overlaps none of its inputs")) {
    return CUBLAS_STATUS_INVALID_VALUE;
  }
  std::vector<bool> written(c.span());
  for (int64_t item = 0; item < c.count; ++item) {
    for (int64_t j = 0; j < c.columns; ++j) {
      for (int64_t i = 0; i < c.rows; ++i) {
        if (triangle && (*triangle == CUBLAS_FILL_MODE_LOWER ? i < j : i > j)) continue;
        const int64_t offset = c.offset(i, j, item);
        if (!require(!written[offset], "the results of a batch do not overlap")) {
          return CUBLAS_STATUS_INVALID_VALUE;
        }
        written[offset] = true;
        Number sum = 0;
        for (int64_t l = 0; l < a.columns; ++l) sum += times(a.at(i, l, item), b.at(l, j, item));
        sum = times(read(*alpha), sum);
        if (read(*beta) != 0.0) sum += times(read(*beta), c.at(i, j, item));
        write(const_cast<E*>(c.data)[offset], triangle && i == j ? sum.real() : sum);
      }
    }
  }
  return CUBLAS_STATUS_SUCCESS;
}

}  // namespace
}  // namespace fake_cuda

cublasStatus_t cublasCreate_v2(cublasHandle_t* handle) {
  static std::mutex mutex;
  static std::deque<cublasContext> contexts;
  const std::lock_guard lock(mutex);
  *handle = &contexts.emplace_back();
  return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t cublasSetStream_v2(cublasHandle_t handle, cudaStream_t stream) {
  handle->stream = stream;
  return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t cublasSetPointerMode_v2(cublasHandle_t handle, cublasPointerMode_t mode) {
  handle->pointer_mode = mode;
  return CUBLAS_STATUS_SUCCESS;
}

const char* cublasGetStatusString(cublasStatus_t) { return "cuBLAS's own words"; }

#define DEFINE_GEMM(name, E)                                                            \
  FAKE_GEMM(name, E) {                                                                  \
    return fake_cuda::multiply<E>(handle, alpha, {a, a_op, m, k, lda, a_stride, count}, \
                                  {b, b_op, k, n, ldb, b_stride, count}, beta,          \
                                  {c, CUBLAS_OP_N, m, n, ldc, c_stride, count});        \
  }
DEFINE_GEMM(cublasSgemmStridedBatched, float)
DEFINE_GEMM(cublasDgemmStridedBatched, double)
DEFINE_GEMM(cublasCgemmStridedBatched, cuComplex)
DEFINE_GEMM(cublasZgemmStridedBatched, cuDoubleComplex)

#define DEFINE_GEMV(name, E)                                                         \
  FAKE_GEMV(name, E) {                                                               \
    const int rows = op == CUBLAS_OP_N ? m : n, columns = op == CUBLAS_OP_N ? n : m; \
    return fake_cuda::multiply<E>(handle, alpha, {a, op, rows, columns, lda},        \
                                  fake_cuda::column(x, columns, x_step), beta,       \
                                  fake_cuda::column(y, rows, y_step));               \
  }
DEFINE_GEMV(cublasCgemv_v2, cuComplex)
DEFINE_GEMV(cublasZgemv_v2, cuDoubleComplex)

#define DEFINE_HERK(name, E, Real)                                                            \
  FAKE_HERK(name, E, Real) {                                                                  \
    if (!fake_cuda::require(op != CUBLAS_OP_T, "herk takes no plain transpose")) {            \
      return CUBLAS_STATUS_INVALID_VALUE;                                                     \
    }                                                                                         \
    const cublasOperation_t adjoint = op == CUBLAS_OP_N ? CUBLAS_OP_C : CUBLAS_OP_N;          \
    return fake_cuda::multiply<E>(handle, alpha, {a, op, n, k, lda}, {a, adjoint, k, n, lda}, \
                                  beta, {c, CUBLAS_OP_N, n, n, ldc}, &fill);                  \
  }
DEFINE_HERK(cublasCherk_v2, cuComplex, float)
DEFINE_HERK(cublasZherk_v2, cuDoubleComplex, double)
