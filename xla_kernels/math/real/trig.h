// Real sine and cosine, in double words.
#pragma once

#include "xla_kernels/math/arithmetic/polynomial.h"
#include "xla_kernels/math/real/huge_angle.h"

namespace jaxcomplex::JC_TARGET {

// Below this, three words of pi/2 leave every remainder accurate to 0.03u.
template <class V>
constexpr double kModerateAngle = kIsDouble<V> ? 0x1p36 : 0x1p16;

// How far `reduce_angle` takes a single word. For a double word it is kModerateAngle.
template <class V>
constexpr double kAngleLimit = kIsDouble<V> ? kModerateAngle<V> : 0x1p30;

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

// For floats up to kAngleLimit: x times four words of 2/pi, less the whole quarter turns.
template <class V>
JC_SHARED_BY_OPS Angle<V> reduce_large_angle(V x) {
  const Dw<V> first = product(x, word<TwoOverPi, V>()),
              second = product(x, word<TwoOverPi, V, 1>()),
              third = product(x, word<TwoOverPi, V, 2>());
  const Dw<V> middle = exact_sum(first.lo, second.hi);
  const V whole = round(first.hi), more = round((first.hi - whole) + middle.hi);
  // The first word is exact: it is a multiple of first.hi's last place, and no larger than that.
  const Dw<V> top = exact_sum((first.hi - whole) - more, middle.hi);
  const Dw<V> low = (exact_sum(middle.lo, second.lo) + third.hi) + top.lo;
  const V lowest = fma(x, word<TwoOverPi, V, 3>(), third.lo) + low.lo;
  const Dw<V> rest = normalised(plus_low(exact_sum(top.hi, low.hi), lowest));
  return {(modulo_four(whole) + more) + kIntegerShift<V>, rest * constant<HalfPi, Dw<V>>()};
}

// Only Unbounded takes angles past kAngleLimit. An infinite one gives NaN.
template <class V>
JC_INLINE Angle<V> reduce_angle(V x) {
  Angle<V> angle = reduce_moderate_angle(x);
  if constexpr (!kIsDouble<V>) {
    const MaskOf<V> large = abs(x) > kModerateAngle<V>;
    if (JC_UNLIKELY(any(large))) {
      const Angle<V> own = reduce_large_angle(x);
      angle = {select(large, own.shifted_n, angle.shifted_n), select(large, own.r, angle.r)};
    }
  }
  return angle;
}

template <class V>
JC_INLINE Angle<V> reduce_angle(Dw<V> x) {
  return reduce_moderate_angle(x);
}

JC_OUTLINE inline Angle<Unbounded> reduce_angle(Unbounded x) {
  using U = Unbounded;
  using D = U::D;
  Angle<U> angle = reduce_moderate_angle(x);
  const U::Mask huge = abs(x) > kAngleLimit<U>;
  if (!any(huge)) return angle;

  // The exponent is clamped to the table's range. A difference of two doubles stays within that,
  // and only a product can pass it, whose phase has no correct digits anyway.
  D whole;
  const Dw<D> part =
      huge_angles_in_quarter_turns(abs(x.fraction), min(x.power, kHighestAnglePower), huge, whole);
  const Dw<U> rest{U::of(select(x.infinite(), D(kNaN), part.hi)), U::of(part.lo)};
  return {select(huge, times_sign(U::of(whole), x) + kIntegerShift<U>, angle.shifted_n),
          select(huge, times_sign(rest * constant<HalfPi, Dw<U>>(), x), angle.r)};
}

JC_OUTLINE inline Angle<Unbounded> reduce_angle(Dw<Unbounded> x) {
  using U = Unbounded;
  const U::Mask huge = abs(x.hi) > kAngleLimit<U>;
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
