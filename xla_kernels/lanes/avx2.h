// AVX2 registers, with FMA.
#pragma once

#include <immintrin.h>

#include <cstdint>

#include "xla_kernels/lanes/target.h"

namespace jaxcomplex::avx2 {

template <class T>
struct Register;

#define JC_REGISTER(T, Unsigned, Signed, ps, gather)                                              \
  using Real = T __attribute__((vector_size(32)));                                                \
  using Bits = Unsigned __attribute__((vector_size(32)));                                         \
  using Mask = Signed __attribute__((vector_size(32)));                                           \
  static constexpr int kWidth = 32 / sizeof(T);                                                   \
  static JC_INLINE Real splat(T x) { return _mm256_set1_##ps(x); }                                \
  static JC_INLINE Real fma(Real a, Real b, Real c) { return _mm256_fmadd_##ps(a, b, c); }        \
  static JC_INLINE Real fnma(Real a, Real b, Real c) { return _mm256_fnmadd_##ps(a, b, c); }      \
  static JC_INLINE Real round(Real a) { return _mm256_round_##ps(a, 8); }                         \
  static JC_INLINE Real min(Real a, Real b) { return _mm256_min_##ps(a, b); }                     \
  static JC_INLINE Real max(Real a, Real b) { return _mm256_max_##ps(a, b); }                     \
  static JC_INLINE Mask less(Real a, Real b) { return (Mask)_mm256_cmp_##ps(a, b, _CMP_LT_OQ); }  \
  static JC_INLINE Mask not_less(Real a, Real b) {                                                \
    return (Mask)_mm256_cmp_##ps(a, b, _CMP_NLT_UQ);                                              \
  }                                                                                               \
  static JC_INLINE Mask equal(Real a, Real b) { return (Mask)_mm256_cmp_##ps(a, b, _CMP_EQ_OQ); } \
  static JC_INLINE Mask top_bit(Bits a) { return (Mask)a < 0; }                                   \
  static JC_INLINE Mask invert(Mask m) { return ~m; }                                             \
  static JC_INLINE Real select(Mask m, Real a, Real b) {                                          \
    return _mm256_blendv_##ps(b, a, (Real)m);                                                     \
  }                                                                                               \
  static JC_INLINE Real negate_if(Mask m, Real a) {                                               \
    return (Real)((Mask)a ^ (m & (Mask)splat(-0.0)));                                             \
  }                                                                                               \
  static JC_INLINE uint32_t lane_bits(Mask m) { return _mm256_movemask_##ps((Real)m); }           \
  static JC_INLINE Real look_up(const T* table, Bits index) {                                     \
    return _mm256_mask_##gather##_##ps(Real{}, table, (__m256i)index, (Real)~Mask{}, sizeof(T));  \
  }                                                                                               \
  static JC_INLINE Real swap_middle_quarters(Real a) {                                            \
    return (Real)_mm256_permute4x64_pd((__m256d)a, 0xd8);                                         \
  }                                                                                               \
  static JC_INLINE void zip(Real& first, Real& second) {                                          \
    zip_halves(first = swap_middle_quarters(first), second = swap_middle_quarters(second));       \
  }                                                                                               \
  static JC_INLINE void unzip(Real& first, Real& second) {                                        \
    unzip_halves(first, second);                                                                  \
    first = swap_middle_quarters(first), second = swap_middle_quarters(second);                   \
  }                                                                                               \
  /* These keep within each half of a register, which is quicker but mixes up the order. */       \
  static JC_INLINE void zip_halves(Real& first, Real& second) {                                   \
    const Real a = first, b = second;                                                             \
    first = _mm256_unpacklo_##ps(a, b);                                                           \
    second = _mm256_unpackhi_##ps(a, b);                                                          \
  }

template <>
struct Register<float> {
  JC_REGISTER(float, uint32_t, int32_t, ps, i32gather)
  static JC_INLINE void unzip_halves(Real& first, Real& second) {
    const Real a = first, b = second;
    first = _mm256_shuffle_ps(a, b, 0x88);
    second = _mm256_shuffle_ps(a, b, 0xdd);
  }
};

template <>
struct Register<double> {
  JC_REGISTER(double, uint64_t, int64_t, pd, i64gather)
  static JC_INLINE void unzip_halves(Real& first, Real& second) {
    const Real a = first, b = second;
    first = _mm256_unpacklo_pd(a, b);
    second = _mm256_unpackhi_pd(a, b);
  }
};

#undef JC_REGISTER

}  // namespace jaxcomplex::avx2
