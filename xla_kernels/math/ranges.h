// The magnitudes that ops call ordinary.
#pragma once

#include "xla_kernels/math/arithmetic/complex.h"

namespace jaxcomplex::JC_TARGET {

// Magnitudes within 2^+-kRange can be multiplied kDegree at a time and stay normal, with 7 binades
// to spare for constant factors. Degree 2 leaves room for the low word of a square too, so that
// squares are exact; the higher degrees imply that. For float they give 51, 40 and 30; for double,
// 484, 338 and 254.
template <class V, int kDegree>
constexpr int kRange = kDegree == 2 ? (V::kBias - 1 - kPrecision<V>) / 2 : (V::kBias - 7) / kDegree;

// These take x >= 0, and are true at zero. At a NaN, `not_tiny` is true and `moderate` is false.
template <int kDegree, class V>
JC_INLINE MaskOf<V> not_tiny(V x) {
  return zero_or_above(x, kTwoTo<-kRange<V, kDegree>>);
}

template <int kDegree, class V>
JC_INLINE MaskOf<V> moderate(V x) {
  return not_tiny<kDegree>(x) & (x < kTwoTo<kRange<V, kDegree>>);
}

template <int kDegree, class V>
JC_INLINE MaskOf<V> moderate(Complex<V> z) {
  return moderate<kDegree>(abs(z.re)) & moderate<kDegree>(abs(z.im));
}

}  // namespace jaxcomplex::JC_TARGET
