// AVX-512 (F and DQ) registers.
#pragma once

#include <immintrin.h>

#include <cstdint>

#include "xla_kernels/lanes/target.h"

namespace jaxcomplex::avx512 {

template <class T>
struct Register;

// The masked forms with every lane on: the plain ones trip GCC 12's uninitialised-value warning.
#define JC_REGISTER(T, Unsigned, width, ps, epi, gather)                                           \
  using Real = T __attribute__((vector_size(64)));                                                 \
  using Bits = Unsigned __attribute__((vector_size(64)));                                          \
  using Mask = __mmask##width;                                                                     \
  static constexpr int kWidth = width;                                                             \
  static constexpr Mask kAll = (1 << width) - 1;                                                   \
  static JC_INLINE Real splat(T x) { return _mm512_set1_##ps(x); }                                 \
  static JC_INLINE Real fma(Real a, Real b, Real c) { return _mm512_fmadd_##ps(a, b, c); }         \
  static JC_INLINE Real fnma(Real a, Real b, Real c) { return _mm512_fnmadd_##ps(a, b, c); }       \
  static JC_INLINE Real round(Real a) { return _mm512_maskz_roundscale_##ps(kAll, a, 8); }         \
  static JC_INLINE Real min(Real a, Real b) { return _mm512_maskz_min_##ps(kAll, a, b); }          \
  static JC_INLINE Real max(Real a, Real b) { return _mm512_maskz_max_##ps(kAll, a, b); }          \
  static JC_INLINE Real scale(Real a, Real k) { return _mm512_maskz_scalef_##ps(kAll, a, k); }     \
  static JC_INLINE Real exponent(Real a) { return _mm512_maskz_getexp_##ps(kAll, a); }             \
  static JC_INLINE Mask less(Real a, Real b) { return _mm512_cmp_##ps##_mask(a, b, _CMP_LT_OQ); }  \
  static JC_INLINE Mask not_less(Real a, Real b) {                                                 \
    return _mm512_cmp_##ps##_mask(a, b, _CMP_NLT_UQ);                                              \
  }                                                                                                \
  static JC_INLINE Mask equal(Real a, Real b) { return _mm512_cmp_##ps##_mask(a, b, _CMP_EQ_OQ); } \
  static JC_INLINE Mask top_bit(Bits a) { return _mm512_mov##epi##_mask((__m512i)a); }             \
  static JC_INLINE Mask invert(Mask m) { return _knot_mask##width(m); }                            \
  static JC_INLINE Real select(Mask m, Real a, Real b) { return _mm512_mask_blend_##ps(m, b, a); } \
  static JC_INLINE Real negate_if(Mask m, Real a) {                                                \
    return _mm512_mask_xor_##ps(a, m, a, splat(-0.0));                                             \
  }                                                                                                \
  static JC_INLINE uint32_t lane_bits(Mask m) { return m; }                                        \
  /* A table of one or two registers takes a permutation, which is far quicker than a gather. */   \
  template <int kSize>                                                                             \
  static JC_INLINE Real look_up(const T(&table)[kSize], Bits index) {                              \
    if constexpr (kSize == width || kSize == 2 * width) {                                          \
      return _mm512_permutex2var_##ps(_mm512_loadu_##ps(table), (__m512i)index,                    \
                                      _mm512_loadu_##ps(table + kSize - width));                   \
    } else {                                                                                       \
      return _mm512_mask_##gather##_##ps(Real{}, kAll, (__m512i)index, table, sizeof(T));          \
    }                                                                                              \
  }                                                                                                \
  static JC_INLINE void shuffle(Real& first, Real& second, Bits order, Unsigned second_offset) {   \
    const Real a = first, b = second;                                                              \
    first = _mm512_permutex2var_##ps(a, (__m512i)order, b);                                        \
    second = _mm512_permutex2var_##ps(a, (__m512i)(order + second_offset), b);                     \
  }

template <>
struct Register<float> {
  JC_REGISTER(float, uint32_t, 16, ps, epi32, i32gather)
  static JC_INLINE void unzip(Real& first, Real& second) {
    shuffle(first, second, Bits{0, 2, 4, 6, 8, 10, 12, 14, 16, 18, 20, 22, 24, 26, 28, 30}, 1);
  }
  static JC_INLINE void zip(Real& first, Real& second) {
    shuffle(first, second, Bits{0, 16, 1, 17, 2, 18, 3, 19, 4, 20, 5, 21, 6, 22, 7, 23}, 8);
  }
};

template <>
struct Register<double> {
  JC_REGISTER(double, uint64_t, 8, pd, epi64, i64gather)
  static JC_INLINE void unzip(Real& first, Real& second) {
    shuffle(first, second, Bits{0, 2, 4, 6, 8, 10, 12, 14}, 1);
  }
  static JC_INLINE void zip(Real& first, Real& second) {
    shuffle(first, second, Bits{0, 8, 1, 9, 2, 10, 3, 11}, 4);
  }
};

#undef JC_REGISTER

}  // namespace jaxcomplex::avx512
