// Stands in for the part of cuBLAS that jaxcomplex uses.
#pragma once

#include <cuda_runtime_api.h>

#define CUBLAS_VER_MAJOR 13

enum cublasStatus_t { CUBLAS_STATUS_SUCCESS = 0, CUBLAS_STATUS_INVALID_VALUE = 7 };
enum cublasOperation_t { CUBLAS_OP_N, CUBLAS_OP_T, CUBLAS_OP_C };
enum cublasFillMode_t { CUBLAS_FILL_MODE_LOWER, CUBLAS_FILL_MODE_UPPER };
enum cublasPointerMode_t { CUBLAS_POINTER_MODE_HOST, CUBLAS_POINTER_MODE_DEVICE };
using cublasHandle_t = struct cublasContext*;

struct alignas(8) cuComplex {
  float x, y;
};
struct alignas(16) cuDoubleComplex {
  double x, y;
};

#define FAKE_GEMM(name, E)                                                                        \
  cublasStatus_t name(cublasHandle_t handle, cublasOperation_t a_op, cublasOperation_t b_op,      \
                      int m, int n, int k, const E* alpha, const E* a, int lda,                   \
                      long long a_stride, const E* b, int ldb, long long b_stride, const E* beta, \
                      E* c, int ldc, long long c_stride, int count)
#define FAKE_GEMV(name, E)                                                                       \
  cublasStatus_t name(cublasHandle_t handle, cublasOperation_t op, int m, int n, const E* alpha, \
                      const E* a, int lda, const E* x, int x_step, const E* beta, E* y,          \
                      int y_step)
#define FAKE_HERK(name, E, Real)                                                                 \
  cublasStatus_t name(cublasHandle_t handle, cublasFillMode_t fill, cublasOperation_t op, int n, \
                      int k, const Real* alpha, const E* a, int lda, const Real* beta, E* c,     \
                      int ldc)

// Exported, because jaxcomplex finds them with dlsym.
#pragma GCC visibility push(default)
extern "C" {
cublasStatus_t cublasCreate_v2(cublasHandle_t* handle);
cublasStatus_t cublasSetStream_v2(cublasHandle_t handle, cudaStream_t stream);
cublasStatus_t cublasSetPointerMode_v2(cublasHandle_t handle, cublasPointerMode_t mode);
const char* cublasGetStatusString(cublasStatus_t status);
FAKE_GEMM(cublasSgemmStridedBatched, float);
FAKE_GEMM(cublasDgemmStridedBatched, double);
FAKE_GEMM(cublasCgemmStridedBatched, cuComplex);
FAKE_GEMM(cublasZgemmStridedBatched, cuDoubleComplex);
FAKE_GEMV(cublasCgemv_v2, cuComplex);
FAKE_GEMV(cublasZgemv_v2, cuDoubleComplex);
FAKE_HERK(cublasCherk_v2, cuComplex, float);
FAKE_HERK(cublasZherk_v2, cuDoubleComplex, double);
}
#pragma GCC visibility pop
