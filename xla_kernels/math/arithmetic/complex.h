// Complex numbers whose parts are single or double words. Errors here are small relative to the
// modulus, and not to each part.
#pragma once

#include "xla_kernels/math/arithmetic/quotients.h"

namespace jaxcomplex::JC_TARGET {

template <class A>
struct Complex {
  A re, im;
};

// Converting between one word and two.

template <class A, class B>
JC_INLINE Complex<A> as(Complex<B> z) {
  return {as<A>(z.re), as<A>(z.im)};
}

template <class A>
JC_INLINE Complex<LanesOf<A>> top_word(const Complex<A>& z) {
  return {top_word(z.re), top_word(z.im)};
}

template <class V>
JC_INLINE Complex<V> rounded(Complex<Dw<V>> z) {
  return {rounded(z.re), rounded(z.im)};
}

template <class V>
JC_INLINE Complex<Dw<V>> normalised(Complex<Dw<V>> z) {
  return {normalised(z.re), normalised(z.im)};
}

// Signs, selection and exact scaling.

template <class A>
JC_INLINE Complex<A> conj(Complex<A> z) {
  return {z.re, -z.im};
}

template <class A>
JC_INLINE Complex<A> operator-(Complex<A> z) {
  return {-z.re, -z.im};
}

template <class A>
JC_INLINE Complex<A> conj_if(MaskOf<LanesOf<A>> m, const Complex<A>& z) {
  return {z.re, negate_if(m, z.im)};
}

template <class A>
JC_INLINE Complex<A> negate_if(MaskOf<LanesOf<A>> m, const Complex<A>& z) {
  return {negate_if(m, z.re), negate_if(m, z.im)};
}

template <class A>
JC_INLINE Complex<A> times_i(const Complex<A>& z) {
  return {-z.im, z.re};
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

template <class A, class V>
JC_INLINE Complex<A> scale_far(Complex<A> z, V k) {
  return {scale_far(z.re, k), scale_far(z.im, k)};
}

template <class A>
JC_INLINE Complex<A> times_power_of_two(const Complex<A>& z, LanesOf<A> power) {
  return {times_power_of_two(z.re, power), times_power_of_two(z.im, power)};
}

// Sums.

template <class A>
JC_INLINE Complex<A> operator+(const Complex<A>& a, const Complex<A>& b) {
  return {a.re + b.re, a.im + b.im};
}

template <class A>
JC_INLINE Complex<A> operator-(Complex<A> a, Complex<A> b) {
  return {a.re - b.re, a.im - b.im};
}

template <class A>
JC_INLINE Complex<A> operator+(const Complex<A>& z, LanesOf<A> x) {
  return {z.re + x, z.im};
}

template <class A>
JC_INLINE Complex<A> operator-(const Complex<A>& z, LanesOf<A> x) {
  return z + -x;
}

// Products.

// x is real.
template <class A, class B>
JC_INLINE Complex<A> operator*(const Complex<A>& z, const B& x) {
  return {z.re * x, z.im * x};
}

// a * b with no call, for an elementary op or a loop that does little else. b may have fewer words.
// Where a part cancels, its low word is large for that part but small for the norm, so products can
// be chained without normalising.
template <class A, class B>
JC_SHARED_WHEN_COLD Complex<A> inline_product(Complex<A> a, Complex<B> b) {
  if constexpr (kHasTwoWords<A>) {
    return {a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re};
  } else {
    return {fnma(a.im, b.im, a.re * b.re), fma(a.im, b.re, a.re * b.im)};
  }
}

template <class V>
JC_INLINE Complex<V> operator*(const Complex<V>& a, const Complex<V>& b) {
  return inline_product(a, b);
}

// This is a call on CPU: the special functions would otherwise compile it hundreds of times.
template <class V>
JC_SHARED_BY_OPS Complex<Dw<V>> operator*(const Complex<Dw<V>>& a, const Complex<Dw<V>>& b) {
  return inline_product(a, b);
}

// a b + c, for a real c.
template <class V>
JC_INLINE Complex<V> multiply_add(const Complex<V>& a, const Complex<V>& b, V c) {
  return {fnma(a.im, b.im, fma(a.re, b.re, c)), fma(a.im, b.re, a.re * b.im)};
}

template <class V>
JC_INLINE Complex<Dw<V>> square(Complex<Dw<V>> z) {
  return {square(z.re) - square(z.im), twice(z.re * z.im)};
}

// |z|^2.
template <class V>
JC_INLINE V norm(const Complex<V>& z) {
  return fma(z.re, z.re, z.im * z.im);
}

template <class V>
JC_INLINE Dw<V> norm(const Complex<Dw<V>>& z) {
  return square(z.re) + square(z.im);
}

// z (1 + excess), for an excess so small that one word is enough for z times it.
template <class A, class V>
JC_INLINE Complex<A> enlarged(const Complex<A>& z, const Complex<V>& excess) {
  const Complex<V> more = rounded(z) * excess;
  if constexpr (kHasTwoWords<A>) {
    return {normalised(plus_low(z.re, more.re)), normalised(plus_low(z.im, more.im))};
  } else {
    return z + more;
  }
}

// Reciprocals. |z|^2 must be in range.

// In as many words as z has. This is a call on CPU, like the product above.
template <class A>
JC_SHARED_BY_OPS Complex<A> reciprocal(const Complex<A>& z) {
  return conj(z * reciprocal(norm(z)));
}

// In double words even if z has one, and with no call. It sums the squares in order of size, which
// rounds differently from `norm`.
template <class A, class V = LanesOf<A>>
JC_SHARED_WHEN_COLD Complex<Dw<V>> dw_reciprocal(Complex<A> z) {
  const Dw<V> factor = reciprocal(sum_of_squares(abs(z.re), abs(z.im)));
  return {factor * z.re, -(factor * z.im)};
}

}  // namespace jaxcomplex::JC_TARGET
