// Real sine and cosine, in double words.
#pragma once

#include "xla_kernels/math/arithmetic/polynomial.h"
#include "xla_kernels/math/arithmetic/unbounded.h"

namespace jaxcomplex::JC_TARGET {

// Below this, three words of pi/2 leave every remainder accurate to 0.03u.
template <class V>
constexpr double kModerateAngle = kIsDouble<V> ? 0x1p36 : 0x1p16;

// How far `reduce_angle` takes a single word. For a double word it is kModerateAngle.
template <class V>
constexpr double kAngleLimit = kIsDouble<V> ? 0x1p1020 : 0x1p30;

// Adding this rounds to an integer, and leaves that integer in the fraction's last bits.
template <class V>
constexpr double kIntegerShift = 3 * kTwoTo<kPrecision<V> - 2>;

// n pi/2 + r, with |r| < 0.795. Only n modulo 4 matters.
template <class V>
struct Angle {
  V shifted_n;  // n + kIntegerShift
  Dw<V> r;

  JC_INLINE V n() const { return shifted_n - kIntegerShift<V>; }
};

template <class V>
JC_INLINE V modulo_four(V n) {
  return fma(round(n * 0.25), -4, n);
}

template <class V>
JC_INLINE Angle<V> reduce_moderate_angle(V x) {
  const V shifted_n = fma(x, word<TwoOverPi, V>(), kIntegerShift<V>),
          n = shifted_n - kIntegerShift<V>;
  const V first = fnma(n, word<HalfPi, V>(), x);  // exact
  const V hi = first - n * word<HalfPi, V, 1>();
  const V lo = fnma(n, word<HalfPi, V, 2>(), fnma(n, word<HalfPi, V, 1>(), first - hi));
  // Next to a far quarter turn, lo is too large a part of hi for a square to drop lo^2.
  return {shifted_n, normalised(Dw<V>{hi, lo})};
}

template <class V>
JC_INLINE Angle<V> reduce_moderate_angle(Dw<V> x) {
  const V shifted_n = fma(x.hi, word<TwoOverPi, V>(), kIntegerShift<V>),
          n = shifted_n - kIntegerShift<V>;
  const Dw<V> first = exact_sum(fnma(n, word<HalfPi, V>(), x.hi), x.lo);
  const Dw<V> second = first - product(n, word<HalfPi, V, 1>());
  return {shifted_n, normalised(Dw<V>{second.hi, fnma(n, word<HalfPi, V, 2>(), second.lo)})};
}

// x times four words of 2/pi, less the whole quarter turns. For |x| up to 2^30 in floats, and 2^84
// in doubles.
template <class V>
JC_INLINE Angle<V> reduce_by_words(V x, V word0, V word1, V word2, V word3) {
  const Dw<V> first = product(x, word0), second = product(x, word1), third = product(x, word2);
  const Dw<V> middle = exact_sum(first.lo, second.hi);
  const V whole = round(first.hi), more = round((first.hi - whole) + middle.hi);
  // The first word is exact: it is a multiple of first.hi's last place, and no larger than that.
  const Dw<V> top = exact_sum((first.hi - whole) - more, middle.hi);
  const Dw<V> low = (exact_sum(middle.lo, second.lo) + third.hi) + top.lo;
  const V lowest = fma(x, word3, third.lo) + low.lo;
  const Dw<V> rest = normalised(plus_low(exact_sum(top.hi, low.hi), lowest));
  return {(modulo_four(whole) + more) + kIntegerShift<V>, rest * constant<HalfPi, Dw<V>>()};
}

// Payne and Hanek's (1983) reduction of x 2^power, in doubles. That is a whole number below 2^84
// times 2^(32 row), so the earlier digits of 2/pi only add whole turns. Each row leaves those out.
template <class V>
JC_INLINE Angle<V> reduce_huge_angle(V x, V power) {
  const V row = max(round((exponent(abs(x)) + power - 67.5) * 0x1p-5), 0);
  const auto at = [&](int k) JC_INLINE_LAMBDA { return entry<TurnWords>(fma(row, 4, k)); };
  return reduce_by_words(x * power_of_two(fma(row, -32, power)), at(0), at(1), at(2), at(3));
}

template <class V>
JC_SHARED_BY_OPS Angle<V> reduce_large_angle(V x) {
  if constexpr (kIsDouble<V>) {
    return reduce_huge_angle(x, V(0));
  } else {
    return reduce_by_words(x, word<TwoOverPi, V>(), word<TwoOverPi, V, 1>(),
                           word<TwoOverPi, V, 2>(), word<TwoOverPi, V, 3>());
  }
}

// For |x| up to kAngleLimit, or any finite double.
template <class V>
JC_INLINE Angle<V> reduce_angle(V x) {
  Angle<V> angle = reduce_moderate_angle(x);
  const MaskOf<V> large = abs(x) > kModerateAngle<V>;
  if (JC_UNLIKELY(any(large))) {
    const Angle<V> own = reduce_large_angle(x);
    angle = {select(large, own.shifted_n, angle.shifted_n), select(large, own.r, angle.r)};
  }
  return angle;
}

template <class V>
JC_INLINE Angle<V> reduce_angle(Dw<V> x) {
  return reduce_moderate_angle(x);
}

// An infinite angle gives NaN.
JC_OUTLINE inline Angle<Unbounded> reduce_angle(Unbounded x) {
  using U = Unbounded;
  using D = U::D;
  const Angle<U> angle = reduce_moderate_angle(x);
  const U::Mask huge = abs(x) > kModerateAngle<U>;
  if (!any(huge)) return angle;

  // The exponent is clamped to the table's range. A difference of two doubles stays within that,
  // and only a product can pass it, whose phase has no correct digits anyway.
  const Angle<D> own = reduce_huge_angle(x.fraction, min(max(x.power, 0), 1024));
  const Dw<U> rest{U::of(select(x.infinite(), D(kNaN), own.r.hi)), U::of(own.r.lo)};
  return {select(huge, U::of(own.shifted_n), angle.shifted_n), select(huge, rest, angle.r)};
}

JC_OUTLINE inline Angle<Unbounded> reduce_angle(Dw<Unbounded> x) {
  using U = Unbounded;
  const U::Mask huge = abs(x.hi) > kModerateAngle<U>;
  const Angle<U> hi = reduce_angle(x.hi), lo = reduce_angle(x.lo);
  const Angle<U> rest = reduce_moderate_angle(select(huge, normalised(hi.r + lo.r), x));
  return {rest.shifted_n + select(huge, hi.n() + lo.n(), U(0)), rest.r};
}

template <class V>
struct SinCos {
  Dw<V> sin, cos;
  Dw<V> versine;  // 1 - |cos|, where not `odd`
  MaskOf<V> odd, second_half;

  JC_INLINE Complex<Dw<V>> phasor() const { return {cos, sin}; }
  // These two do not cancel near whole and half turns. Their sums are ordered: |cos| <= 1.
  JC_INLINE Dw<V> one_minus_cos() const {
    return select(odd | second_half, ordered_sum(V(1), -cos), versine);
  }
  JC_INLINE Dw<V> one_plus_cos() const {
    return select(odd | !second_half, ordered_sum(V(1), cos), versine);
  }
};

template <Accuracy kAccuracy = Accuracy::kStandard, class V>
JC_SHARED_WHEN_COLD SinCos<V> sin_cos(Angle<V> angle) {
  const Dw<V> r2 = square(angle.r);
  const Dw<V> sin = polynomial<FitFor<kAccuracy, SineFit, SineHighFit, V>>(r2) * angle.r;
  const Dw<V> ratio = polynomial<FitFor<kAccuracy, VersineFit, VersineHighFit, V>>(r2);
  const Dw<V> cos = nudged(V(1), -ratio, r2);
  const MaskOf<V> odd = fraction_bit(angle.shifted_n, 0),
                  second_half = fraction_bit(angle.shifted_n, 1);
  return {negate_if(second_half, select(odd, cos, sin)),
          negate_if(odd ^ second_half, select(odd, sin, cos)), ratio * r2, odd, second_half};
}

// a * b rounded, for a >= 0 and a signed b. It keeps b's sign where a is zero.
template <class A, class V>
JC_INLINE V signed_product(A a, Dw<V> b) {
  return with_sign(rounded_product(b, a), b.hi);
}

}  // namespace jaxcomplex::JC_TARGET
