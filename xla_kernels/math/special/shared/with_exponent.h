// Complex numbers with a separate exponent, for intermediate values that would overflow or
// underflow a double though the result does not.
#pragma once

#include "xla_kernels/math/rescaling.h"

namespace jaxcomplex::JC_TARGET {

// fraction * 2^k, for any whole k. The fraction need only be far from overflow and underflow.
template <class A>
struct WithExponent {
  Complex<A> fraction;
  LanesOf<A> k;
};

// z, with the larger part of its fraction in [1, 2). Zero and infinity get a fraction of about 1,
// and the exponents kZeroOrder and kInfiniteOrder, which no finite factor can bring back into
// range.
template <class V>
JC_SHARED_BY_OPS WithExponent<V> split(const Complex<V>& z) {
  const V k = order(z);
  return {{select(is_zero(z), V(1), shifted(z.re, -k)), shifted(z.im, -k)}, k};
}

template <class A>
JC_INLINE WithExponent<A> select(MaskOf<LanesOf<A>> m, const WithExponent<A>& a,
                                 const WithExponent<A>& b) {
  return {select(m, a.fraction, b.fraction), select(m, a.k, b.k)};
}

template <class A>
JC_INLINE WithExponent<A> operator*(const WithExponent<A>& a, const WithExponent<A>& b) {
  return {a.fraction * b.fraction, a.k + b.k};
}

// For a real x of any size. A zero x gives the exponent kZeroOrder, so the product drops out of any
// sum.
template <class A>
JC_INLINE WithExponent<A> operator*(const WithExponent<A>& a, const A& x) {
  const LanesOf<A> k = order(top_word(x));
  return {a.fraction * scale(x, min(-k, 2000)), a.k + k};
}

template <class A>
JC_INLINE WithExponent<A> reciprocal(const WithExponent<A>& a) {
  return {reciprocal(a.fraction), -a.k};
}

template <class A>
JC_SHARED_BY_OPS WithExponent<A> operator+(const WithExponent<A>& a, const WithExponent<A>& b) {
  using V = LanesOf<A>;
  const V k = max(a.k, b.k), of_a = max(a.k - k, -2000), of_b = max(b.k - k, -2000);
  return {{scale(a.fraction.re, of_a) + scale(b.fraction.re, of_b),
           scale(a.fraction.im, of_a) + scale(b.fraction.im, of_b)},
          k};
}

// As an ordinary complex number. Only here can it overflow or underflow.
template <class A>
JC_SHARED_BY_OPS Complex<LanesOf<A>> rounded(const WithExponent<A>& a) {
  return scale_far(rounded(a.fraction), a.k);
}

}  // namespace jaxcomplex::JC_TARGET
