#include <cuda_runtime.h>

#include <algorithm>
#include <cstdint>

#include "xla_kernels/products/cuda/copy.h"

namespace jaxcomplex {

__device__ __align__(16) float single_one[2] = {1, 0};
__device__ __align__(16) double double_one[2] = {1, 0};

namespace {

// Neighbouring threads take neighbouring rows.
template <class Entrywise>
__global__ void for_each_entry(Entrywise entrywise, int64_t rows, int64_t columns, int64_t total) {
  const int64_t threads = int64_t{gridDim.x} * blockDim.x;
  for (int64_t i = int64_t{blockIdx.x} * blockDim.x + threadIdx.x; i < total; i += threads) {
    const int64_t line = i / rows;
    entrywise.apply(i % rows, line % columns, line / columns);
  }
}

template <class Entrywise>
cudaError_t launch_entrywise(Entrywise entrywise, int64_t rows, int64_t columns,
                             cudaStream_t stream) {
  constexpr int kThreads = 256;
  int64_t total = rows * columns * entrywise.count;
  const auto blocks = static_cast<unsigned>(std::min<int64_t>(total / kThreads + 1, 1 << 20));
  void* arguments[] = {&entrywise, &rows, &columns, &total};
  return cudaLaunchKernel(for_each_entry<Entrywise>, blocks, kThreads, arguments, 0, stream);
}

template <class T>
cudaError_t find(const T (&symbol)[2], const T** one) {
  void* address = nullptr;
  const cudaError_t status = cudaGetSymbolAddress(&address, symbol);
  *one = static_cast<const T*>(address);
  return status;
}

}  // namespace

template <class T>
cudaError_t launch(const products::Copy<T>& given, cudaStream_t stream) {
  const products::Copy<T> copy = given.down_columns();
  return launch_entrywise(copy, copy.rows, copy.columns, stream);
}

template <class T>
cudaError_t launch(const products::Mirror<T>& mirror, cudaStream_t stream) {
  return launch_entrywise(mirror, mirror.n, mirror.n, stream);
}

template cudaError_t launch(const products::Copy<float>&, cudaStream_t);
template cudaError_t launch(const products::Copy<double>&, cudaStream_t);
template cudaError_t launch(const products::Mirror<float>&, cudaStream_t);
template cudaError_t launch(const products::Mirror<double>&, cudaStream_t);

cudaError_t find_one_on_device(const float** one) { return find(single_one, one); }
cudaError_t find_one_on_device(const double** one) { return find(double_one, one); }

}  // namespace jaxcomplex
