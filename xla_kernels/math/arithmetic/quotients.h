// Quotients and roots in double words: a reciprocal good to a few u, then one correction. A
// quotient is within 32u^2, and a root within 64u^2.
//
// A *rough* reciprocal has only three fifths of the digits, and takes fewer steps. The correction
// squares its error, which leaves 0.03u, and a low word of up to sqrt(u) / 6 times the high one.
// That is for results that nothing cancels later.
//
// The reciprocals come from Newton-like steps. A vector division or root costs as much as 20 to 50
// multiplications and stalls every interleaved chain at once, and the processors' own estimates
// differ between machines. Arguments are normal and positive, and so is their reciprocal.
#pragma once

#include "xla_kernels/math/arithmetic/double_word.h"

namespace jaxcomplex::JC_TARGET {

template <class V>
JC_INLINE V refined_reciprocal(V a, V y) {
  return fma(y, fnma(a, y, 1), y);
}

// Within sqrt(u) / 6.
// With t = a y, the first step's error is the Chebyshev cubic in t over the guess's range.
template <class V>
JC_INLINE V rough_reciprocal(V a) {
  constexpr double kSpread = 0.0512 * 0.0512, kCentre = 1 + kSpread / 4;
  const V guess = reciprocal_guess(a), gap = fnma(a, guess, 1.5 * kCentre);
  const V y = guess * fma(gap, gap, 0.75 * (kCentre * kCentre - kSpread));
  return kIsDouble<V> ? refined_reciprocal(a, y) : y;
}

// Within 4u. NaN at zero.
template <class V>
JC_INLINE V near_reciprocal(V a) {
  return refined_reciprocal(a, rough_reciprocal(a));
}

// Within sqrt(u) / 6. Finite at zero.
// With e = 1 - a y^2, the exact answer is y (1 + e/2 + 3e^2/8 + 5e^3/16 + 35e^4/128 + ...), and the
// first step is Chebyshev's economisation of that. For a double it is also scaled by the cube root
// of 1/2, which spares the second step a halving.
template <class V>
JC_INLINE V rough_rsqrt(V a) {
  constexpr double kSpread = 0.0696 * 0.0696, kScale = kIsDouble<V> ? 0.7937005259840998 : 1;
  constexpr double kLinear = 0.5 + kSpread * 15 / 64, kQuadratic = 0.375 + kSpread * 35 / 128;
  const V guess = rsqrt_guess(a), e = fnma(a * guess, guess, 1);
  const V y = guess * fma(fma(e, kScale * kQuadratic, kScale * kLinear), e, kScale);
  return kIsDouble<V> ? y * fnma(a * y, y, kScale * kScale * (3 + 1.2e-9)) : y;
}

// Within 6u. Finite at zero.
template <class V>
JC_INLINE V near_rsqrt(V a) {
  const V y = rough_rsqrt(a);
  return fma(y * 0.5, fnma(a * y, y, 1), y);
}

// A divisor, with its near or rough reciprocal.
template <class V>
struct Divisor {
  Dw<V> value;
  V reciprocal;
};

template <class V>
JC_INLINE Divisor<V> divisor(Dw<V> a) {
  return {a, near_reciprocal(a.hi)};
}

template <class V>
JC_INLINE Divisor<V> rough_divisor(Dw<V> a) {
  return {a, rough_reciprocal(a.hi)};
}

template <class V>
JC_INLINE Dw<V> reciprocal(Divisor<V> a) {
  const V hi = a.reciprocal;
  return {hi, fnma(hi, a.value.lo, fnma(hi, a.value.hi, 1)) * hi};
}

template <class V>
JC_INLINE V reciprocal(V a) {
  return near_reciprocal(a);
}

template <class V>
JC_INLINE Dw<V> reciprocal(Dw<V> a) {
  return reciprocal(divisor(a));
}

template <class V>
JC_INLINE Dw<V> quotient(V a, Divisor<V> b) {
  const V hi = a * b.reciprocal;
  return {hi, fnma(hi, b.value.lo, fnma(hi, b.value.hi, a)) * b.reciprocal};
}

template <class V>
JC_INLINE Dw<V> quotient(Dw<V> a, Divisor<V> b) {
  const V hi = a.hi * b.reciprocal;
  return {hi, (fnma(hi, b.value.hi, a.hi) + fnma(hi, b.value.lo, a.lo)) * b.reciprocal};
}

// The square root, given its near or rough reciprocal.
template <class V>
JC_INLINE Divisor<V> root(Dw<V> a, V reciprocal) {
  const V hi = a.hi * reciprocal;
  return {{hi, (fnma(hi, hi, a.hi) + a.lo) * (reciprocal * 0.5)}, reciprocal};
}

template <class V>
JC_INLINE Divisor<V> root(Dw<V> a) {
  return root(a, near_rsqrt(a.hi));
}

template <class V>
JC_INLINE V rough_root(V a) {
  return a * rough_rsqrt(a);
}

template <class V>
JC_INLINE Divisor<V> rough_root(Dw<V> a) {
  return root(a, rough_rsqrt(a.hi));
}

}  // namespace jaxcomplex::JC_TARGET
