// The gamma function and its logarithm's slope on the real axis. The formulas are those at the top
// of gamma.h, with p = |x| + 7, in a range where nothing needs an exponent of its own.
#pragma once

#include "xla_kernels/math/special/shared/elementary.h"

namespace jaxcomplex::JC_TARGET {

template <class V>
JC_INLINE MaskOf<V> has_real_gamma_formula(Complex<V> z, double lowest, double highest) {
  const MaskOf<V> is_in_range = (z.re > lowest) & (z.re < highest) & (abs(z.re) > 0x1p-100);
  return (z.im == 0) & is_in_range & !((z.re < 0) & (z.re == round(z.re)));
}

// Gamma(x) is exp(log) / factor for x > 0, and the reciprocal of that for x < 0.
template <class A>
struct RealGamma {
  A log, factor, digamma;
};

template <class A, class V>
JC_SHARED_BY_OPS RealGamma<A> real_gamma(const V& x, bool with_log, bool with_digamma) {
  const MaskOf<V> left = x < 0;
  const V w = min(max(abs(x), 0x1p-100), 0x1p40);
  // With c = w + 4 and q = c^2, the product (w + 1) ... (w + 7) is c (q (q - 7)^2 - 36).
  const A point = as<A>(exact_sum(w, V(7))), c = as<A>(exact_sum(w, V(4)));
  const A q = c * c, less_seven = q + V(-7), both = q * less_seven;
  const A factors = c * (both * less_seven + V(-36));
  const A log = real_log(point), over_point = reciprocal(point);
  const V small = top_word(over_point), small2 = small * small;

  Complex<A> turn{log, log};  // exp(i pi w)
  if (any(left)) turn = half_turns<A>(twice(round(w)), w - round(w));
  RealGamma<A> g{log, log, log};
  if (with_log) {
    const A rest = constant<HalfLogTwoPi, A>() + sum_of<StirlingSeries, A>(small2) * small;
    g.log = normalised(point * (log + V(-1)) + (half(log) + rest));
    g.factor = factors * w;
    if (any(left)) {
      const A cosecant = times_sign(reciprocal(abs(turn.im)), -top_word(turn.im));
      g.factor = select(left, factors * constant<Pi, A>() * cosecant, g.factor);
    }
  }
  if (with_digamma) {
    // The last term is 1 / w on the right, and -pi cot(pi w) on the left.
    const A above =
        select(left, times_sign(turn.re * constant<Pi, A>(), -top_word(turn.im)), as<A>(V(1)));
    const A below = select(left, abs(turn.im), as<A>(w)),
            slope = both * (q + V(-3)) * V(7) + V(-36);
    const A poles = (slope * below + factors * above) * reciprocal(factors * below);
    g.digamma =
        normalised(log + half(over_point) - poles + -(sum_of<DigammaSeries, A>(small2) * small2));
    // Those terms cancel beside its zero.
    const A offset = offset_from<DigammaZero, A>(x);
    if (const MaskOf<V> is_near = abs(top_word(offset)) < 0.25; any(is_near))
      g.digamma = select(is_near, series_at<DigammaAtZero>(offset) * offset, g.digamma);
  }
  return g;
}

// Gamma to the power 1 or -1, and its slope.
template <class A, class V>
JC_SHARED_BY_OPS Results<V, 2> real_gamma_to_the(int power, const V& x, bool with_slope) {
  const RealGamma<A> g = real_gamma<A>(x, true, with_slope);
  const MaskOf<V> rising = power > 0 ? x > 0 : x < 0;
  const RealWithExponent<A> exp = growth_by(negate_if(!rising, g.log));
  const A over = times_sign(reciprocal(abs(g.factor)), top_word(g.factor));
  const A factor = select(rising, over, g.factor);
  return {{exp.times(factor), 0}, {with_slope ? exp.times(factor * g.digamma) * power : x, 0}};
}

}  // namespace jaxcomplex::JC_TARGET
