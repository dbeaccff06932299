// The processor's own division and square root, which IEEE 754 rounds exactly. The ops avoid them,
// since they stall interleaved chains, but alone in a loop they are quicker than Newton steps.
#pragma once

#include "xla_kernels/lanes/lanes.h"

namespace jaxcomplex::JC_TARGET {

template <class T>
JC_INLINE Lanes<T> divided(Lanes<T> a, Lanes<T> b) {
  return Lanes<T>::of(a.v / b.v);
}

#define JC_SQUARE_ROOT(T, expression) \
  JC_INLINE Lanes<T> square_root(Lanes<T> a) { return Lanes<T>::of(expression); }
#if defined(JAXCOMPLEX_LANES_AVX512)
JC_SQUARE_ROOT(float, _mm512_maskz_sqrt_ps(Register<float>::kAll, a.v))
JC_SQUARE_ROOT(double, _mm512_maskz_sqrt_pd(Register<double>::kAll, a.v))
#elif defined(JAXCOMPLEX_LANES_AVX2)
JC_SQUARE_ROOT(float, _mm256_sqrt_ps(a.v))
JC_SQUARE_ROOT(double, _mm256_sqrt_pd(a.v))
#elif defined(JAXCOMPLEX_LANES_NEON)
JC_SQUARE_ROOT(float, vsqrtq_f32(a.v))
JC_SQUARE_ROOT(double, vsqrtq_f64(a.v))
#else
JC_SQUARE_ROOT(float, std::sqrt(a.v))
JC_SQUARE_ROOT(double, std::sqrt(a.v))
#endif
#undef JC_SQUARE_ROOT

}  // namespace jaxcomplex::JC_TARGET
