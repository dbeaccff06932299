// Complex numbers whose parts are single or double words. Accuracy here is in norm.
#pragma once

#include "xla_kernels/math/arithmetic/quotients.h"

namespace jaxcomplex::JC_TARGET {

template <class A>
struct Complex {
  A re, im;
};

template <class A>
JC_INLINE Complex<A> conj(Complex<A> z) {
  return {z.re, -z.im};
}

template <class A>
JC_INLINE Complex<A> operator-(Complex<A> z) {
  return {-z.re, -z.im};
}

// i * conj(z), with none of the NaNs and lost zero signs that multiplying by i brings.
template <class A>
JC_INLINE Complex<A> swapped(Complex<A> z) {
  return {z.im, z.re};
}

template <class Mask, class A>
JC_INLINE Complex<A> select(Mask m, Complex<A> a, Complex<A> b) {
  return {select(m, a.re, b.re), select(m, a.im, b.im)};
}

template <class V>
JC_INLINE MaskOf<V> is_zero(Complex<V> z) {
  return (z.re == 0) & (z.im == 0);
}

template <class V>
JC_INLINE Complex<V> scale(Complex<V> z, V k) {
  return {scale(z.re, k), scale(z.im, k)};
}

// For any integer k. It stops at 2 (kBias - 1), which takes all but the most extreme x out of
// range.
template <class V>
JC_INLINE V scale_far(V x, V k) {
  return scale(x, min(max(k, 2 - 2 * V::kBias), 2 * V::kBias - 2));
}

template <class V>
JC_INLINE Complex<V> scale_far(Complex<V> z, V k) {
  return {scale_far(z.re, k), scale_far(z.im, k)};
}

template <class V>
JC_INLINE Complex<V> rounded(Complex<Dw<V>> z) {
  return {rounded(z.re), rounded(z.im)};
}

template <class V>
JC_INLINE Complex<Dw<V>> normalised(Complex<Dw<V>> z) {
  return {normalised(z.re), normalised(z.im)};
}

template <class V>
JC_INLINE Complex<Dw<V>> operator-(Complex<Dw<V>> a, Complex<Dw<V>> b) {
  return {a.re - b.re, a.im - b.im};
}

// A part that cancels has a large lo for its hi, but not for the norm, so products can be chained.
template <class V, class B>
JC_SHARED_WHEN_COLD Complex<Dw<V>> operator*(Complex<Dw<V>> a, Complex<B> b) {
  return {a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re};
}

template <class V>
JC_INLINE Complex<Dw<V>> operator*(Complex<Dw<V>> a, Dw<V> b) {
  return {a.re * b, a.im * b};
}

template <class V>
JC_INLINE Complex<Dw<V>> square(Complex<Dw<V>> z) {
  return {square(z.re) - square(z.im), twice(z.re * z.im)};
}

template <class A>
JC_SHARED_WHEN_COLD auto reciprocal(Complex<A> z) {
  auto factor = inverse(sum_of_squares(abs(z.re), abs(z.im)));
  return Complex<decltype(factor)>{factor * z.re, -(factor * z.im)};
}

}  // namespace jaxcomplex::JC_TARGET
