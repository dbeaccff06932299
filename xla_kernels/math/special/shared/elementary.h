// exp and log for the special functions: complex, not rounded to one word, and for arguments of any
// size. One word is good to 2^-28, and a double word as polynomial.h says.
#pragma once

#include "xla_kernels/math/lifting.h"
#include "xla_kernels/math/real/exp.h"
#include "xla_kernels/math/real/trig.h"
#include "xla_kernels/math/special/shared/series.h"
#include "xla_kernels/math/special/shared/with_exponent.h"

namespace jaxcomplex::JC_TARGET {

// exp(x) = 2^k (1 + excess).
template <class A>
struct RealExp {
  LanesOf<A> k;
  A excess;

  // Ordered: |excess| < 0.42.
  JC_INLINE A fraction() const { return as<A>(ordered_sum(LanesOf<A>(1), excess)); }
};

template <Accuracy kAccuracy = Accuracy::kStandard, class A>
JC_INLINE RealExp<A> real_exp(const A& x, double limit = kFarExpLimit<LanesOf<A>>) {
  if constexpr (kHasTwoWords<A>) {
    const auto [k, excess] = exponential<kAccuracy>(x, limit);
    return {k, excess};
  } else {
    const auto [k, r] = reduce_exp(x, limit);
    return {k, sum_of<ExcessSeries, A>(r.hi) * r.hi};
  }
}

// The angle with most of its whole turns removed, good to 2^-55 for angles up to 2^150. An angle
// that has overflowed becomes 0.
template <class V>
JC_SHARED_BY_OPS Dw<V> within_a_few_turns(Dw<V> angle) {
  Dw<V> turns{0, 0};
  V words[] = {word<TwoOverPi, V>(), word<TwoOverPi, V, 1>(), word<TwoOverPi, V, 2>(),
               word<TwoOverPi, V, 3>()};
  for (int i = 0; i < 8; ++i) {
    const Dw<V> part = product(i % 2 ? angle.lo : angle.hi, words[i / 2] * 0.25);
    turns = (turns + (part.hi - round(part.hi))) + (part.lo - round(part.lo));
  }
  return select(is_finite(turns.hi), turns * twice(constant<Pi, Dw<V>>()), Dw<V>{0, 0});
}

// exp(ir), for |r| < 0.795.
template <Accuracy kAccuracy = Accuracy::kStandard, class A, class V = LanesOf<A>>
JC_INLINE Complex<A> small_phasor(const A& r) {
  if constexpr (kHasTwoWords<A>) {
    return sin_cos<kAccuracy>(Angle<V>{kIntegerShift<V>, r}).phasor();
  } else {
    return {sum_of<CosineSeries, A>(r * r), sum_of<SineSeries, A>(r * r) * r};
  }
}

// z turned by n quarter turns, given n + kIntegerShift.
template <class A>
JC_INLINE Complex<A> turned_by(LanesOf<A> shifted_n, const Complex<A>& z) {
  const auto odd = fraction_bit(shifted_n, 0), second_half = fraction_bit(shifted_n, 1);
  return {negate_if(odd ^ second_half, select(odd, z.im, z.re)),
          negate_if(second_half, select(odd, z.re, z.im))};
}

// exp(i angle).
template <class A, class V = LanesOf<A>>
JC_INLINE Complex<A> phasor(A angle) {
  const MaskOf<V> moderate = abs(top_word(angle)) < 0x1p42;
  if (JC_UNLIKELY(!all(moderate))) {
    angle = select(moderate, angle, as<A>(within_a_few_turns(as<Dw<V>>(angle))));
  }
  const Angle<V> reduced = reduce_moderate_angle(angle);
  return turned_by(reduced.shifted_n, small_phasor(as<A>(reduced.r)));
}

template <class A>
JC_SHARED_BY_OPS WithExponent<A> complex_exp(const Complex<A>& z) {
  const RealExp<A> size = real_exp(z.re);
  return {phasor(z.im) * size.fraction(), size.k};
}

// i^quarters exp(i pi x), for |x| <= 1. x is reduced before it is multiplied by pi, so a part near
// zero keeps its digits.
template <class A, class V>
JC_SHARED_BY_OPS Complex<A> half_turns(const V& quarters, const V& x) {
  const V more = round(twice(x)), rest = fma(more, -0.5, x);
  Complex<A> turn = as<A>(Complex<V>{1, 0});
  if (!all(rest == 0)) {
    turn = select(rest == 0, turn, small_phasor<Accuracy::kHigh>(constant<Pi, A>() * rest));
  }
  return turned_by(quarters + more + kIntegerShift<V>, turn);
}

// exp(z) = 2^k size turn, where |turn| = 1. It has high accuracy for an angle of any size. An
// infinite angle counts as 0.
template <class A>
struct PolarExp {
  LanesOf<A> k;
  A size, over_size;
  Complex<A> turn;
};

template <class A, class V>
JC_SHARED_BY_OPS PolarExp<A> polar_exp(const Complex<V>& given) {
  const Complex<V> z = unless_tiny(given);
  const Angle<V> angle = reduce_angle(select(is_inf(z.im), V(0), z.im));
  // The limit is high because a recurrence over thousands of orders can bring even exp(30000) back
  // into range.
  const RealExp<A> size = real_exp<Accuracy::kHigh>(as<A>(z.re), 30000);
  // exp(infinity) gets twice the exponent of infinity, so that it stays infinite when divided by z.
  return {select(is_inf(z.re), times_sign(V(2 * kInfiniteOrder), z.re), size.k), size.fraction(),
          reciprocal(size.fraction()),
          turned_by(angle.shifted_n, small_phasor<Accuracy::kHigh>(as<A>(angle.r)))};
}

// How many terms of the series for atanh a logarithm takes, and how many of them as double words.
struct LogTerms {
  int count, head;
};

// atanh(above / below), or atan if `sign` is -1, for a ratio of at most 1/4.
template <class A>
JC_SHARED_BY_OPS A small_arc(const A& above, const A& below, double sign, LogTerms terms) {
  const A t = normalised(above) * reciprocal(below);
  // A tiny t is raised for its square, which would be a slow subnormal.
  const A raised = select(abs(top_word(t)) < 0x1p-100, as<A>(LanesOf<A>(0x1p-100)), t);
  const A t2 = times_power_of_two(raised * raised, LanesOf<A>(sign));
  return horner(terms_of<OddReciprocals>(), terms.count, terms.head, t2) * t;
}

// log |z| = atanh((|z|^2 - c) / (|z|^2 + c)) + log(c) / 2, for the power of two c nearest |z|^2.
// The error is absolute: 2^-38 for one word, and 2^-66 for two, or 2^-100 with `every_term`. The
// phase of a large gamma needs that accuracy, which math/real/ does not have.
template <class A>
JC_SHARED_BY_OPS Complex<A> complex_log(const WithExponent<A>& given, bool every_term = false) {
  using V = LanesOf<A>;
  const LogTerms terms = !kHasTwoWords<A> ? LogTerms{8, 0}
                         : every_term     ? LogTerms{25, 12}
                                          : LogTerms{15, 3};
  const Complex<A> z = normalised(given.fraction);
  const A size = norm(z);
  const V power = nearest_power_of_two(top_word(size));
  const A re = small_arc<A>(size + -power, size + power, 1, terms) +
               constant<Ln2, A>() * fma(exponent(power), 0.5, given.k);

  // The angle in the first octant, turned back by atan(c), as in math/real/atan2.h.
  const MaskOf<V> steep = abs(top_word(z.im)) > abs(top_word(z.re)), left = top_word(z.re) < 0;
  const A small = abs(select(steep, z.re, z.im)), large = abs(select(steep, z.im, z.re));
  const MaskOf<V> middle = top_word(small) > top_word(large) * 0.25;
  const MaskOf<V> high = top_word(small) > top_word(large) * 0.75;
  const V c = select(high, V(1), select(middle, V(0.5), V(0)));
  const A start = select(high, half(constant<HalfPi, A>()),
                         select(middle, constant<AtanHalf, A>(), as<A>(V(0))));
  const A octant = start + small_arc<A>(small - times_power_of_two(large, c),
                                        large + times_power_of_two(small, c), -1, terms);
  const V quarters = select(steep, V(1), select(left, V(2), V(0)));
  const A im =
      times_power_of_two(constant<HalfPi, A>(), quarters) + negate_if(steep ^ left, octant);
  return {re, negate_if(top_word(z.im) < 0, im)};
}

// For a normal x > 0, as the real part above.
template <class A>
JC_SHARED_BY_OPS A real_log(const A& x) {
  const auto power = nearest_power_of_two(top_word(x));
  const LogTerms terms = kHasTwoWords<A> ? LogTerms{15, 3} : LogTerms{8, 0};
  return normalised(twice(small_arc<A>(x + -power, x + power, 1, terms)) +
                    constant<Ln2, A>() * exponent(power));
}

// exp(x).
template <class A>
JC_SHARED_BY_OPS RealWithExponent<A> growth_by(const A& x) {
  const RealExp<A> exp = real_exp(x);
  return {exp.fraction(), exp.k};
}

// The angle plus the whole turns that bring it nearest to `target`.
template <class A, class V>
JC_INLINE A unwound(const A& angle, V target) {
  const V turns = round((target - top_word(angle)) * (word<TwoOverPi, V>() * 0.25));
  return angle + twice(constant<Pi, A>()) * turns;
}

}  // namespace jaxcomplex::JC_TARGET
