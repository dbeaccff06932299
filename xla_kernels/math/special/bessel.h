// The Bessel functions: ordinary, modified and spherical, scaled or not, as one op.
//
// Each is a combination of I and K at a point w in the right half-plane, which is -iz, z or -z. The
// coefficients are those of DLMF 10.27 and 10.34, arranged so that each vanishes exactly where it
// should: no Hankel function is J + iY, and no Y divides by sin(pi order).
//
// Budget, in norm: 0.71 for rounding both parts, and 1.5 for the single words in the starts and
// at the top of Miller's recurrence. It hardly grows with the order.
#pragma once

#include "xla_kernels/math/special/shared/bessel_recurrence.h"
#include "xla_kernels/math/symmetry.h"
#include "xla_kernels/math/total_op.h"

namespace jaxcomplex::JC_TARGET {

// The operand `kind` is one of these, plus 8 if scaled and 16 if spherical. A negative kind makes
// the Hankel function the second. jaxcomplex/_ops/special/_bessel_op.py repeats them.
enum BesselFunction { kBesselJ, kBesselY, kHankel, kBesselI, kBesselK };

constexpr double kHighestBesselOrder = 1000, kHighestBesselShift = 64;

enum BesselFormula { kModerate, kSmall, kFar, kDecayingAlone };

// What is asked for, at z in the upper half-plane. The order is `given` + `shift` exactly, which
// a sum of floats would not be.
template <class V>
struct BesselCase {
  using Mask = MaskOf<V>;
  V function, whole, fraction;  // the last two add up to the order
  V n, mu;                      // and these to its magnitude
  Mask scaled, spherical, second, negative, modified, left, at_zero, valid;
  Mask by_parts;   // a Hankel function whose real part, J, would be lost beside Y
  Mask conjugate;  // the second at z > 0, taken as the first's conjugate, which needs no I
  Complex<V> w;

  JC_INLINE BesselCase(V given, Complex<V> z, V kind, V shift) {
    const V bits = abs(kind) + kIntegerShift<V>;
    function = min(fma(round(fma(abs(kind), 0.125, -0.4375)), -8, abs(kind)), kBesselK);
    scaled = fraction_bit(bits, 3), spherical = fraction_bit(bits, 4), second = kind < 0;
    const Mask outside = (abs(given) > kHighestBesselOrder) | (abs(shift) > kHighestBesselShift);
    const Mask natural = given == abs(round(given));
    valid = !(outside | has_nan(z) | is_nan(given) | (spherical & !natural));
    whole = round(given) + shift, fraction = select(spherical, V(0.5), given - round(given));
    negative = whole + fraction < 0;
    n = abs(whole), mu = negate_if(negative, fraction);
    n = select(mu == -0.5, n - 1, n), mu = select(mu == -0.5, V(0.5), mu);

    at_zero = is_zero(z);
    z.re = select(at_zero, V(0x1p-1000), z.re);
    modified = function > kHankel, left = modified & (z.re < 0);
    const Mask hankel_on_axis = (function == kHankel) & (z.im == 0) & (z.re > 0);
    conjugate = second & hankel_on_axis, second = second & !hankel_on_axis;
    by_parts = hankel_on_axis & !scaled & (z.re < n + mu + 0.5);
    function = select(by_parts, V(kBesselJ), function);
    w = select(modified, Complex<V>{abs(z.re), negate_if(left, z.im)}, Complex<V>{z.im, -z.re});
  }

  // Whether it is a multiple of K at w, or else of K a half turn away.
  JC_INLINE Mask decaying() const {
    return ((function == kHankel) & !second) | ((function == kBesselK) & !left);
  }
  JC_INLINE Mask continued() const {
    return ((function == kHankel) & second) | ((function == kBesselK) & left);
  }

  JC_INLINE V formula() const {
    const V size = rough_modulus(w);
    const Mask far = (size > kBesselFar) & can_come_upward(n + mu, size, w.re, 2);
    return select((size < 1) & !(mu == 0.5), V(kSmall),
                  select(decaying(), V(kDecayingAlone), select(far, V(kFar), V(kModerate))));
  }
};

// The function is outer (exp(w) S_I + weight exp(-w) S_K) or, if it decays, outer exp(-w) S_K.
template <class A>
struct Connection {
  Scaled<A> outer;  // with the exponential that the sum is in units of, and the scaling
  Scaled<A> weight;
  MaskOf<LanesOf<A>> has_weight;
};

template <class A, class V>
JC_SHARED_BY_OPS Connection<A> connect(const BesselCase<V>& c, const BesselArgument<A>& at,
                                       const PolarExp<A>& exp, bool far) {
  const MaskOf<V> is_y = c.function == kBesselY, is_k = c.function == kBesselK;
  const MaskOf<V> decaying = c.decaying(), continued = c.continued();
  const A zero = as<A>(V(0)), one = as<A>(V(1));

  // The phase is `rate` quarter turns for each unit of the order, and some more.
  const V rate = select(c.modified, select(c.left & !is_k, V(2), V(0)), negate_if(decaying, V(1)));
  const V quarters =
      select(is_y, V(1), select((decaying & !is_k) | (continued & is_k), V(-1), V(0))) -
      select(c.spherical & c.left, V(1), V(0));
  const V of_root = select(c.spherical & !c.modified, V(-0.25), V(0));
  const Complex<A> phase =
      half_turns<A>(fma(rate, c.whole, quarters), fma(half(rate), c.fraction, of_root));
  A size = select(c.spherical, one, number<RootTwoOverPi, A>()) *
           select(is_k, number<HalfPi, A>(), as<A>(select(c.function == kHankel, V(1), V(0.5))));
  const MaskOf<V> turns = !(c.scaled & (decaying | continued));
  size = size * select(c.scaled, one, select(decaying, exp.over_size, exp.size));
  const Complex<A> turn = select(turns, conj_if(decaying, exp.turn), Complex<A>{one, zero});
  const Scaled<A> outer = times(select(c.spherical, at.over, at.over_root),
                                Scaled<A>{times_real(times(phase, turn), size),
                                          select(c.scaled, V(0), negate_if(decaying, exp.k))});

  const MaskOf<V> stokes = far ? !(at.w.im == 0) : V(0) == 1;
  MaskOf<V> has_weight = (is_y | continued | c.negative | stokes) & !decaying;
  if (!any(has_weight)) return {outer, outer, has_weight};
  const Complex<A> e = half_turns<A>(c.n * -2, -c.mu), none{zero, zero};
  Complex<A> weight =
      select(continued, times_i(e),
             select(is_y, Complex<A>{select(c.negative, zero, -twice(e.im)), twice(e.re)},
                    Complex<A>{select(c.negative, -twice(e.im), zero), zero}));
  // Far out, S_I is only I's growing part.
  if (far) weight = weight + select(stokes, times_i(select(at.w.im < 0, -e, conj(e))), none);
  weight = normalised(weight);
  has_weight = has_weight & !is_zero(top_words(weight));
  const V k = select(has_weight, order(top_words(weight)), V(0));
  const Complex<A> decay = times_real(conj(exp.turn), exp.over_size);
  return {outer, {times(scale_far(weight, -k), times(decay, decay)), k - twice(exp.k)}, has_weight};
}

// One of a Solution's numbers for the function, before the outer factor.
template <class A, class V>
JC_SHARED_BY_OPS Scaled<A> combined(const BesselCase<V>& c, const Connection<A>& connection,
                                    const Scaled<A>& of_i, const Scaled<A>& of_k) {
  const Scaled<A> alone = select(c.decaying(), of_k, of_i);
  if (!any(connection.has_weight)) return alone;
  return select(connection.has_weight, plus(of_i, times(connection.weight, of_k)), alone);
}

// Its slopes are s f' and, for the scaled functions, s (f' + c f): s is the scaling, and c the
// constant for which that cancels at large z. It is the slope of s f where s is holomorphic.
struct Bessel : Total<Mirrored> {
  using OperandKinds = Kinds<kReal, kComplex, kBranch, kInteger>;
  static constexpr int kSlopes = 2, kFormulas = 4;
  static constexpr bool kHasOneBody = true;

  template <class V>
  static JC_INLINE V formula(V order, Complex<V> z, V kind, V shift) {
    return BesselCase<V>(order, z, kind, shift).formula();
  }

  template <class A, class V>
  static JC_SHARED_BY_OPS Results<V, 3> evaluate(int formula, bool with_slopes, const V& order,
                                                 const Complex<V>& z, const V& kind,
                                                 const V& shift) {
    BesselCase<V> c(order, z, kind, shift);
    // Other formulas' elements must not lengthen the loops.
    const MaskOf<V> own = c.valid & (c.formula() == formula);
    c.n = select(own, c.n, V(0)), c.mu = select(own, c.mu, V(0.5));
    c.w = select(own, c.w, Complex<V>{0.5, 0});

    const BesselArgument<A> at = bessel_argument<A>(c.w);
    const PolarExp<A> exp = polar_exp<A>(c.w);
    Solution<A> i, k;
    solve(formula, c, at, exp, with_slopes, i, k);

    Results<V, 3> results =
        assembled(c, at, connect(c, at, exp, formula == kFar), i, k, with_slopes);
    if (any(c.by_parts)) {
      BesselCase<V> of_y = c;
      of_y.function = kBesselY, of_y.scaled = V(0) == 1;
      const Results<V, 3> y =
          assembled(of_y, at, connect(of_y, at, exp, formula == kFar), i, k, with_slopes);
      const auto with_y = [&](int j) JC_INLINE_LAMBDA {
        return Complex<V>{results[j].re, select(c.by_parts, y[j].re, results[j].im)};
      };
      results = {with_y(0), with_y(1), results[2]};
    }

    const MaskOf<V> entire = ((c.function == kBesselJ) | (c.function == kBesselI)) & (c.mu == 0);
    const MaskOf<V> real =
        (z.im == 0) & !(c.function == kHankel) & !c.by_parts & (c.spherical | entire | !(z.re < 0));
    const auto kept = [&](MaskOf<V> is_real, int j) JC_INLINE_LAMBDA {
      return conj_if(c.conjugate, Complex<V>{results[j].re, select(is_real, V(0), results[j].im)});
    };
    // An infinite result needs a direction.
    const MaskOf<V> open = is_inf(c.w.re) & is_inf(c.w.im) & !c.scaled & !c.decaying();
    return select(c.valid & !open,
                  Results<V, 3>{kept(real, 0), kept(real, 1), kept(real & c.modified, 2)},
                  Results<V, 3>::filled(kNaN));
  }

  template <class A, class V>
  static JC_INLINE void solve(int formula, const BesselCase<V>& c, const BesselArgument<A>& at,
                              const PolarExp<A>& exp, bool with_slopes, Solution<A>& i,
                              Solution<A>& k) {
    const Stride<A> stride = Stride<A>::of(at.over);
    const A power = as<A>(ordered_sum(c.n, select(c.spherical, V(0), c.mu)));
    Rung<A> rung;
    if (formula == kFar) {
      Rung<A> opposite;
      by_asymptotic_series(c.mu, at, rung, opposite);
      opposite = climb(opposite, Stride<A>{-stride.over, 0}, V(0), c.mu, 1, c.n);
      i = from_below(opposite, at, power, true, with_slopes);
    } else if (formula == kSmall) {
      rung = by_power_series(c.mu, at, Scaled<A>{times_real(exp.turn, exp.size), exp.k});
    } else {
      rung = by_polynomial(c.mu, at);
    }
    rung = climb(rung, stride, V(0), c.mu, 1, c.n);
    k = from_below(rung, at, power, false, with_slopes);
    if (formula == kDecayingAlone) {
      i = k;
    } else if (formula != kFar) {
      i = from_above(rung, at, stride, c.n, c.mu, power, with_slopes);
    }
    if (JC_UNLIKELY(any(c.at_zero))) {
      // A tiny z stood in for 0. Its positive powers now vanish, and its negative ones overflow.
      const auto limit = [&](V degree) JC_INLINE_LAMBDA {
        const V order =
            select(degree > 0, V(kZeroOrder), select(degree < 0, V(kInfiniteOrder), V(0)));
        return select(c.at_zero, order, V(0));
      };
      const V degree = top_word(power), less_one = rounded(power + V(-1)), pole = limit(-1);
      i.value.k = i.value.k + limit(degree);
      i.slope.k = i.slope.k + limit(select(degree == 0, V(1), less_one));
      i.damped.k = i.damped.k + limit(select(degree == 0, V(0), less_one));
      k.value.k = k.value.k + pole, k.slope.k = k.slope.k + pole, k.damped.k = k.damped.k + pole;
    }
  }

  template <class A, class V>
  static JC_INLINE Results<V, 3> assembled(const BesselCase<V>& c, const BesselArgument<A>& at,
                                           const Connection<A>& connection, const Solution<A>& i,
                                           const Solution<A>& k, bool with_slopes) {
    const Complex<V> value =
        unscaled(times(connection.outer, combined(c, connection, i.value, k.value)));
    if (!with_slopes) return {value, value, value};
    // 1/z, which turns w d/dw into d/dz.
    const Complex<A> over = at.over.fraction;
    const Scaled<A> outer =
        times(connection.outer,
              Scaled<A>{select(c.modified, negated_if(c.left, over), -times_i(over)), at.over.k});
    const Complex<V> slope = unscaled(times(outer, combined(c, connection, i.slope, k.slope)));
    if (!any(c.scaled)) return {value, slope, {0, 0}};
    // Beside I, the scaling doubles K's exponential.
    const Scaled<A> doubled =
        plus(Scaled<A>{k.slope.fraction, k.slope.k + 1}, Scaled<A>{-k.damped.fraction, k.damped.k});
    const Scaled<A> sum =
        combined(c, connection, i.damped, select(c.decaying(), k.damped, doubled));
    return {value, slope, select(c.scaled, unscaled(times(outer, sum)), Complex<V>{0, 0})};
  }
};

}  // namespace jaxcomplex::JC_TARGET
