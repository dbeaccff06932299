// The angle of a point in the upper half-plane, in double words.
#pragma once

#include "xla_kernels/math/arithmetic/polynomial.h"

namespace jaxcomplex::JC_TARGET {

// (small - c large) / (large + c small): the tangent of the angle less atan(c). For the c chosen
// below, the numerator's first word is exact.
template <Accuracy kAccuracy, class V>
JC_INLINE Dw<V> turned_tangent(V small, V large, V c) {
  const Dw<V> below = nudged(large, c, small);
  return quotient(fnma(c, large, small), Divisor<V>{below, reciprocal_for<kAccuracy>(below.hi)});
}

template <Accuracy kAccuracy, class V>
JC_INLINE Dw<V> turned_tangent(Dw<V> small, Dw<V> large, V c) {
  const Dw<V> above{fnma(c, large.hi, small.hi), fnma(c, large.lo, small.lo)};
  const Dw<V> below = plus_low(nudged(large.hi, c, small.hi), fma(c, small.lo, large.lo));
  return quotient(above, Divisor<V>{below, reciprocal_for<kAccuracy>(below.hi)});
}

// The angle of (left ? -x : x, y), for x, y >= 0 and not both zero, in pieces.
template <class V>
struct AnglePieces {
  MaskOf<V> backwards;  // the angle is the sum of the rest, negated where this is set
  V quarters;           // a whole number of quarter turns, times `quarter`
  V c;                  // then atan(c), where c is 0, 1/2 or 1
  Dw<V> rest;           // under atan(1/4) in size; in standard accuracy, lo is up to 2% of hi
};

template <Accuracy kAccuracy, class A, class Mask>
JC_SHARED_WHEN_COLD auto angle_pieces(A y, A x, Mask left, double quarter) {
  using V = LanesOf<A>;
  const Mask steep = top_word(y) > top_word(x);
  const A small = select(steep, x, y), large = select(steep, y, x);

  // Turning back by atan(c) leaves a tangent of at most 1/4.
  const Mask middle = top_word(small) > top_word(large) * 0.25;
  const Mask high = top_word(small) > top_word(large) * 0.75;
  const V c = select(high, V(1), select(middle, V(0.5), V(0)));
  const Dw<V> rest =
      odd_polynomial<kAccuracy, AtanFit, AtanHighFit>(turned_tangent<kAccuracy>(small, large, c));

  // The octant's angle counts forwards or backwards from a multiple of pi/2.
  const V quarters =
      select(steep, select(left, V(quarter), V(-quarter)), select(left, V(-2 * quarter), V(0)));
  return AnglePieces<V>{steep ^ left, quarters, c, rest};
}

// atan2(y, left ? -x : x) for x, y >= 0, not both zero. In standard accuracy they may be rough, and
// lo is up to 2% of hi.
template <Accuracy kAccuracy = Accuracy::kStandard, class A, class Mask>
JC_INLINE auto upper_angle(A y, A x, Mask left) {
  using V = LanesOf<A>;
  using Turns = ShortTurns<typename V::Element>;
  constexpr double kEighth = Turns::kWords[0], kAtanHalf = Turns::kWords[1];
  const AnglePieces<V> a = angle_pieces<kAccuracy>(y, x, left, 2 * kEighth);
  // atan(c), from the parabola through its values at c = 0, 1/2 and 1. The constants are so short
  // that nothing rounds.
  const V slope = fma(a.c, 2 * kEighth - 4 * kAtanHalf, 4 * kAtanHalf - kEighth);
  const V start = fma(a.c, slope, a.quarters);
  Dw<V> rest{a.rest.hi, fma(start, word<ShortTurns, V, 2>(), a.rest.lo)};
  if constexpr (kAccuracy == Accuracy::kHigh) {
    rest = plus_low(rest, select(a.c == 0.5, word<ShortTurns, V, 3>(), V(0)));
  }
  // Ordered: start is zero or at least atan(1/2) in size.
  return negate_if(a.backwards, ordered_sum(start, rest));
}

// atan2(y, x) for y >= 0 and any x, not both zero.
template <Accuracy kAccuracy = Accuracy::kStandard, class A>
JC_INLINE auto upper_angle(A y, A x) {
  return upper_angle<kAccuracy>(y, abs(x), sign_bit(top_word(x)));
}

}  // namespace jaxcomplex::JC_TARGET
