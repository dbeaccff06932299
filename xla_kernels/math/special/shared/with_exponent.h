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

// As `split`, for a z that will only divide. A part that would be a slow subnormal in the fraction
// is raised, though not so far that it shows in 1 / z, or in the phase of exp(z) / z.
template <class V>
JC_SHARED_BY_OPS WithExponent<V> split_divisor(const Complex<V>& z) {
  WithExponent<V> parts = split(z);
  const MaskOf<V> is_huge = (parts.k > 300) & (parts.k < kInfiniteOrder);
  if (!any(is_huge)) return parts;
  const V unseen = power_of_two(min(max(parts.k, 300) - 1100, -200));
  const auto raised = [&](V x, V given) JC_INLINE_LAMBDA {
    const V least = min(unseen, abs(given) * 0x1p-60);
    return select(is_huge & (abs(x) < least), with_sign(least, given), x);
  };
  return {{raised(parts.fraction.re, z.re), raised(parts.fraction.im, z.im)}, parts.k};
}

// 2^k, for a factor of terms that are only added to larger ones. It is 0 where they are too small
// to count, since their products would be slow subnormals.
template <class V>
JC_INLINE V power_unless_tiny(V k) {
  return select(k < -200, V(0), power_of_two(max(k, -200)));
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

// The same for a real number. Two of these make a complex one whose parts are far apart in size.
template <class A>
struct RealWithExponent {
  A fraction;
  LanesOf<A> k;

  // Only here can it overflow or underflow.
  JC_INLINE LanesOf<A> times(const A& factor) const {
    return scale_far(rounded(fraction * factor), k);
  }
};

template <class A>
JC_INLINE RealWithExponent<A> select(MaskOf<LanesOf<A>> m, const RealWithExponent<A>& a,
                                     const RealWithExponent<A>& b) {
  return {select(m, a.fraction, b.fraction), select(m, a.k, b.k)};
}

template <class A>
using PartsApart = Complex<RealWithExponent<A>>;

// a, with each part divided by 2^gain.
template <class A>
JC_INLINE PartsApart<A> apart(const WithExponent<A>& a, const Complex<LanesOf<A>>& gain) {
  return {{a.fraction.re, a.k - gain.re}, {a.fraction.im, a.k - gain.im}};
}

template <class A>
JC_SHARED_BY_OPS RealWithExponent<A> operator+(const RealWithExponent<A>& a,
                                               const RealWithExponent<A>& b) {
  // The limit takes any fraction to 0, and `scale` passes no subnormal on the way there.
  const LanesOf<A> k = max(a.k, b.k);
  return {scale(a.fraction, max(a.k - k, -1500)) + scale(b.fraction, max(b.k - k, -1500)), k};
}

template <class A>
JC_SHARED_BY_OPS WithExponent<A> operator+(const WithExponent<A>& a, const WithExponent<A>& b) {
  const PartsApart<A> sum = apart(a, {0, 0}) + apart(b, {0, 0});
  return {{sum.re.fraction, sum.im.fraction}, sum.re.k};
}

// As an ordinary complex number. Only here can it overflow or underflow.
template <class A>
JC_SHARED_BY_OPS Complex<LanesOf<A>> rounded(const WithExponent<A>& a) {
  return scale_far(rounded(a.fraction), a.k);
}

template <class A>
JC_INLINE Complex<LanesOf<A>> rounded(const PartsApart<A>& a) {
  const Complex<LanesOf<A>> fraction{rounded(a.re.fraction), rounded(a.im.fraction)};
  if (all((a.re.k == 0) & (a.im.k == 0))) return fraction;
  return {scale_far(fraction.re, a.re.k), scale_far(fraction.im, a.im.k)};
}

}  // namespace jaxcomplex::JC_TARGET
