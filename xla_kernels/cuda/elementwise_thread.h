// What one CUDA thread of an elementwise kernel does. It is plain C++, so that a machine without
// a GPU can run the same arithmetic and indexing.
#pragma once

#include "xla_kernels/elementwise_call.h"
#include "xla_kernels/math/ops.h"

namespace jaxcomplex::JC_TARGET {

constexpr int kThreadsPerBlock = 256;
constexpr int kElementsPerThread = 4;

// Past CUDA's limit on blocks, threads take more elements each.
JC_INLINE int64_t block_count(int64_t elements) {
  constexpr int64_t kPerBlock = kThreadsPerBlock * kElementsPerThread, kLimit = 0x7fffffff;
  const int64_t blocks = (elements + kPerBlock - 1) / kPerBlock;
  return blocks < kLimit ? blocks : kLimit;
}

// Aligned as a whole, so that it moves in one memory transaction.
template <class T>
struct alignas(2 * sizeof(T)) StoredComplex {
  T re, im;
};

template <class F, class T>
JC_INLINE Complex<T> load_element(const ElementwiseCall& call, int input, int64_t index) {
  if (input >= F::kInputs) return {0, 0};
  if (F::kInputs > 1 && call.is_scalar[input]) index = 0;
  if (F::kRealInputs) return {static_cast<const T*>(call.inputs[input])[index], 0};
  const StoredComplex<T> z = static_cast<const StoredComplex<T>*>(call.inputs[input])[index];
  return {z.re, z.im};
}

template <class T>
JC_INLINE void store_element(void* output, int64_t index, Complex<T> z) {
  static_cast<StoredComplex<T>*>(output)[index] = {z.re, z.im};
}

template <class T>
JC_INLINE Complex<Lanes<T>> as_lanes(Complex<T> z) {
  return {Lanes<T>::of(z.re), Lanes<T>::of(z.im)};
}

template <class T>
JC_INLINE Result<T> from_lanes(const Result<Lanes<T>>& r) {
  return {{r.value.re.v, r.value.im.v},
          {r.slope.re.v, r.slope.im.v},
          {r.second_slope.re.v, r.second_slope.im.v}};
}

template <class To, class From>
JC_INLINE Complex<To> converted(Complex<From> z) {
  return {static_cast<To>(z.re), static_cast<To>(z.im)};
}

template <class F, class T>
JC_INLINE Result<T> evaluate_element(Complex<T> z, Complex<T> w);

// The cold paths are calls: inlined, they would cost the hot path registers, and nvcc its memory.
template <class F>
JC_OUTLINE Result<double> cold_element(Point z, Point w) {
  PointResult special;
  if (evaluate_special<F>(z, w, special)) return special;
  return from_lanes(evaluate_unbounded<F>(as_lanes(z), as_lanes(w)));
}

template <class F>
JC_OUTLINE Result<float> cold_element(Complex<float> z, Complex<float> w) {
  const Result<double> r = evaluate_element<F>(converted<double>(z), converted<double>(w));
  return {converted<float>(r.value), converted<float>(r.slope), converted<float>(r.second_slope)};
}

template <class F, class T>
JC_INLINE Result<T> evaluate_element(Complex<T> z, Complex<T> w) {
  if (JC_UNLIKELY(!all(ordinary<F>(as_lanes(z), as_lanes(w))))) return cold_element<F>(z, w);
  return from_lanes(evaluate<F>(as_lanes(z), as_lanes(w)));
}

// Thread number `thread` of `threads` takes every threads-th element, so that a warp's are
// adjacent.
template <class F, class T, int kSlopes>
JC_INLINE void run_thread(const ElementwiseCall& call, int64_t thread, int64_t threads) {
  if (thread >= call.count) return;
  Complex<T> next_z = load_element<F, T>(call, 0, thread),
             next_w = load_element<F, T>(call, 1, thread);
  for (int64_t i = thread; i < call.count; i += threads) {
    // The next loads are in flight during this element's arithmetic.
    const Complex<T> z = next_z, w = next_w;
    if (i + threads < call.count) {
      next_z = load_element<F, T>(call, 0, i + threads),
      next_w = load_element<F, T>(call, 1, i + threads);
    }
    const Result<T> r = evaluate_element<F>(z, w);
    if constexpr (F::kRealValue) {
      static_cast<T*>(call.outputs[0])[i] = r.value.re;
    } else {
      store_element(call.outputs[0], i, r.value);
    }
    if constexpr (kSlopes > 0) store_element(call.outputs[1], i, r.slope);
    if constexpr (kSlopes > 1) store_element(call.outputs[2], i, r.second_slope);
  }
}

}  // namespace jaxcomplex::JC_TARGET
