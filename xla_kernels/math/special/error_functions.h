// The error functions and the Voigt profile. All come from the Faddeeva function in the first
// quadrant, which shared/faddeeva.h gives as w(z) = R(z) + C(z) exp(-z^2).
//
// The formulas below multiply w by exp(z^2), or subtract exp(-z^2) or a constant. Those steps are
// applied to R and C apart, so that exponentials which would overflow or cancel are never formed.
//
// On the real axis, each op has a last, shorter formula from shared/real_errors.h.
//
// Budget, in norm: 0.71 for rounding both parts, and under 0.1 for the rest.
#pragma once

#include "xla_kernels/math/special/shared/faddeeva.h"
#include "xla_kernels/math/special/shared/real_errors.h"
#include "xla_kernels/math/symmetry.h"
#include "xla_kernels/math/total_op.h"

namespace jaxcomplex::JC_TARGET {

using Trapezoid = Formula<0>;
using FarOut = Formula<1>;
using Taylor = Formula<2>;

template <class V>
JC_INLINE V faddeeva_formula(Complex<V> z) {
  return select(max(abs(z.re), abs(z.im)) > kFaddeevaFar, V(1), V(0));
}

template <class V>
JC_INLINE V odd_faddeeva_formula(Complex<V> z) {
  return select(norm(z) < 1, V(2), faddeeva_formula(z));
}

// A point in the first quadrant, with each tiny part multiplied by 2^lift, since its products would
// be slow subnormals. Each part of R and of the Gaussian is constant or proportional to it, so one
// pass is enough here, where lifting.h takes two.
template <class V>
struct LiftedPoint {
  Complex<V> z, lift;

  // How much the lifts enlarge the parts of an even function, and of i times an odd one.
  JC_INLINE Complex<V> even() const { return {0, lift.re + lift.im}; }
  JC_INLINE Complex<V> i_odd() const { return swapped(lift); }
  // The same for w(z) - n exp(-z^2) near the origin, where a constant outweighs the odd part of its
  // real part unless n is 1.
  JC_INLINE Complex<V> i_odd_if_one(V n) const { return {select(n == 1, lift.im, V(0)), lift.re}; }
};

template <class V>
JC_SHARED_BY_OPS LiftedPoint<V> with_parts_lifted(const Complex<V>& z) {
  // The phase 2xy must stay slight.
  const V floor = V(-160) - max(order(z), 0);
  const ScaledInput<V> s(z, 0, {floor, floor});
  return {s.z, {select(z.re == 0, V(0), s.lift.re), select(z.im == 0, V(0), s.lift.im)}};
}

template <class A, class V>
JC_INLINE LiftedPoint<V> lifted(const Complex<V>& z) {
  const MaskOf<V> is_plain = zero_or_above(z.re, 0x1p-160) & zero_or_above(z.im, 0x1p-160);
  return !kHasTwoWords<A> || all(is_plain) ? LiftedPoint<V>{z, {0, 0}} : with_parts_lifted(z);
}

template <class Symmetry>
struct ErrorFunction : Total<Symmetry> {
  static constexpr bool kLifts = false;  // it does so itself
};

// The term weight * exp(-z^2), and its slope.
template <class A, class V>
JC_INLINE ValueAndSlope<WithExponent<A>> gaussian_term(const Complex<V>& z, const Complex<A>& s,
                                                       const Complex<A>& weight, bool with_slope) {
  ValueAndSlope<WithExponent<A>> term;
  term.value = complex_exp(-s);
  term.value.fraction = term.value.fraction * weight;
  term.slope = term.value;
  if (with_slope) {
    const WithExponent<V> parts = split(z);
    term.slope = term.value * WithExponent<A>{as<A>(-parts.fraction), parts.k + 1};
  }
  return term;
}

// Near the origin the exponential needs no exponent of its own.
template <class A>
JC_INLINE Complex<A> moderate_exp(const Complex<A>& z) {
  const WithExponent<A> exp = complex_exp(z);
  return times_power_of_two(exp.fraction, power_of_two(min(max(exp.k, -300), 300)));
}

// Re C - 1 beside the real axis, where that difference cancels: -(pi y / h) (1 + (Im C)^2).
template <class A, class V>
JC_SHARED_BY_OPS A slight_excess(const A& weight_im, const V& y) {
  const A rate = half(constant<TrapezoidFrequency, A>()) * (weight_im * weight_im + V(1));
  return -rate * y;
}

// C - n near the origin, where y = Im z.
template <class A, class V>
JC_INLINE Complex<A> weight_less(const Complex<A>& weight, const V& n, const V& y) {
  // Ordered: n is 0, or at least Re C.
  A re = as<A>(ordered_sum(-n, weight.re));
  const MaskOf<V> cancels = (n == 1) & (y < (kHasTwoWords<A> ? 0x1p-40 : 0x1p-18));
  if (JC_UNLIKELY(any(cancels))) re = select(cancels, slight_excess(weight.im, y), re);
  return {re, weight.im};
}

// w(z) - n exp(-z^2) in the first quadrant. It is -w(-z) for n = 2, and 2i dawsn(z) / sqrt(pi) for
// n = 1.
template <class A, class V>
JC_SHARED_BY_OPS ValueAndSlope<Complex<A>> near_less_gaussians(const Complex<V>& z, const V& n,
                                                               bool with_slope, Upto upto) {
  const Squares<A> s = squares<A>(z);
  const Faddeeva<Complex<A>, A> w = near_faddeeva(z, s.of_z, s.of_size, with_slope, upto);
  const Complex<A> term = moderate_exp(-s.of_z) * weight_less(w.weight, n, z.im);
  ValueAndSlope<Complex<A>> sum;
  sum.value = sum.slope = w.rational + term;
  if (with_slope) sum.slope = w.rational_slope + term * as<A>(z * V(-2));
  return sum;
}

template <class A, class V>
JC_INLINE ValueAndSlope<PartsApart<A>> less_gaussians(Trapezoid, const LiftedPoint<V>& at,
                                                      const V& n, bool with_slope) {
  const auto sum = near_less_gaussians<A>(at.z, n, with_slope, Upto::kFirst);
  const Complex<V> gain = at.i_odd_if_one(n);
  return {apart<A>({sum.value, 0}, gain), apart<A>({sum.slope, 0}, {gain.re + gain.im, 0})};
}

template <class A, class V>
JC_SHARED_BY_OPS ValueAndSlope<PartsApart<A>> less_gaussians(FarOut, const LiftedPoint<V>& at,
                                                             const V& n, bool with_slope) {
  const Complex<A> s = squared<A>(at.z);
  const Faddeeva<WithExponent<A>, A> w = far_faddeeva<A>(at.z, with_slope);
  const Complex<A> weight = w.weight - n;
  const MaskOf<V> shows = (top_word(s.re) < 800) & !is_zero(rounded(weight));
  ValueAndSlope<PartsApart<A>> sum;
  sum.value = apart(w.rational, at.i_odd());
  if (with_slope) sum.slope = apart(w.rational_slope, swapped(at.even()));
  if (any(shows)) {
    const ValueAndSlope<WithExponent<A>> term = gaussian_term(at.z, s, weight, with_slope);
    sum.value = select(shows, sum.value + apart(term.value, at.even()), sum.value);
    if (with_slope) sum.slope = select(shows, sum.slope + apart(term.slope, at.lift), sum.slope);
  }
  return sum;
}

// 2 exp(+-z^2) / sqrt(pi).
template <class A, class V>
JC_SHARED_BY_OPS Complex<V> error_slope(const WithExponent<A>& exp, const LiftedPoint<V>& at) {
  return rounded(apart<A>({exp.fraction * two_over_root_pi<A>(), exp.k}, at.even()));
}

// exp(z^2) w(z) - n = exp(z^2) R + (C - n) in the first quadrant, where exp(z^2) w(z) is erfc(-iz).
// The second result is 2 exp(z^2) / sqrt(pi), from which the callers make their slopes.
template <class A, class V>
JC_SHARED_BY_OPS Results<V, 2> over_gaussian(Trapezoid, const LiftedPoint<V>& at, const V& n,
                                             bool with_slope) {
  const Squares<A> s = squares<A>(at.z);
  const Faddeeva<Complex<A>, A> w = near_faddeeva(at.z, s.of_z, s.of_size, false, Upto::kFirst);
  const Complex<A> growth = moderate_exp(s.of_z), weight = weight_less(w.weight, n, at.z.im);
  const Complex<V> value = rounded(apart<A>({growth * w.rational + weight, 0}, at.i_odd_if_one(n)));
  return {value, with_slope ? error_slope<A>({growth, 0}, at) : value};
}

template <class A, class V>
JC_SHARED_BY_OPS Results<V, 2> over_gaussian(FarOut, const LiftedPoint<V>& at, const V& n,
                                             bool with_slope) {
  Faddeeva<WithExponent<A>, A> w = far_faddeeva<A>(at.z, false);
  w.rational.k = max(w.rational.k, -1100);  // an infinite z must not outweigh its exponential
  const WithExponent<A> growth = complex_exp(squared<A>(at.z));
  const Complex<A> weight = w.weight - n;
  Complex<V> value =
      rounded(apart(growth * w.rational, at.i_odd()) + apart<A>({weight, 0}, {0, 0}));
  value.re = select(at.z.im == 0, 1 - n, value.re);  // exact, even if the other part overflows
  return {value, with_slope ? error_slope(growth, at) : value};
}

// The results where the coordinate `grows` is infinite, and the function goes as
// exp(grows^2 - other^2). Off the axis its phase has no limit, so it is infinity + i NaN, or NaN if
// `other` is infinite too.
template <int kFormula, class V>
JC_INLINE Results<V, 2> at_infinity(V grows, V other, const Results<V, 2>& results) {
  if (kFormula == 0) return results;
  const Complex<V> limit{select(is_inf(other), V(kNaN), V(kInfinity)), kNaN};
  return select((grows == kInfinity) & !(other == 0), Results<V, 2>{limit, limit}, results);
}

// erfcx(z) = w(iz), and for Re z < 0 that is 2 exp(z^2) - w(-iz).
// Worst of erfcx in complex64: 0.70 at -6.3447676-7.973177j
// Worst of erfcx in complex128: 0.82 at 4.2236055366838944e+307+4.97678687354874e+307j
// Bits of erfcx: 7a0efc89c6818240 3c39566ce47d5aa8
struct Erfcx : ErrorFunction<Mirrored> {
  static constexpr int kFormulas = 3;

  template <class V>
  static JC_INLINE V formula(Complex<V> z) {
    return select(has_real_error_formula(z.re, z.im), V(2), faddeeva_formula(z));
  }

  template <class A, class V>
  static JC_INLINE Results<V, 2> evaluate(Formula<2>, bool with_slopes, Complex<V> z) {
    ValueAndSlope<A> f = real_erfcx<A>(abs(z.re), with_slopes);
    if (const MaskOf<V> left = z.re < 0; any(left)) {
      const A growth = twice(real_gaussian<A>(z.re, 1));
      f.value = select(left, growth - f.value, f.value);
      f.slope = select(left, growth * twice(min(z.re, -0x1p-100)) + f.slope, f.slope);
    }
    return real_results(rounded(f.value), rounded(f.slope), -0.0);
  }

  template <class A, int kFormula, class V>
  static JC_INLINE Results<V, 2> evaluate(Formula<kFormula>, bool with_slopes, Complex<V> z) {
    const MaskOf<V> left = z.re < 0;
    const auto w = less_gaussians<A>(Formula<kFormula>{}, lifted<A>(Complex<V>{z.im, abs(z.re)}),
                                     select(left, V(2), V(0)), with_slopes);
    const Complex<V> value = rounded(w.value), slope = with_slopes ? rounded(w.slope) : value;
    return at_infinity<kFormula>(
        -z.re, z.im,
        {{negate_if(left, value.re), -value.im}, {-slope.im, negate_if(!left, slope.re)}});
  }
};

// w(z) = erfcx(-iz). The error of Re wofz is relative to the real part alone, and is measured at
// the input reflected into the upper half-plane.
// Worst of wofz in complex64: 0.69 at 1.9963584e+38+1.3919476e+38j
// Worst of wofz in complex128: 0.82 at 4.2236055366838944e+307+4.97678687354874e+307j
// Worst of Re wofz in complex64: 0.50 at -185.46695-320.19876j
// Worst of Re wofz in complex128: 0.57 at 3.2072228505194864e+307+4.0572726058545516e+307j
// Bits of wofz: 242a5a31ff856077 bf22a8f7ce45e864
struct Wofz : Erfcx {
  template <class V>
  static JC_INLINE V formula(Complex<V> z) {
    return select(has_real_error_formula(z.im, z.re), V(2), faddeeva_formula(z));
  }

  // erfcx(iy) = exp(-y^2) - 2i dawsn(y) / sqrt(pi).
  template <class A, int kFormula, class V>
  static JC_INLINE Results<V, 2> evaluate(Formula<kFormula> part, bool with_slopes, Complex<V> z) {
    if constexpr (kFormula < 2) {
      return Erfcx::evaluate<A>(part, with_slopes, z);
    } else {
      const A gaussian = real_gaussian<A>(z.im, -1), factor = two_over_root_pi<A>();
      const ValueAndSlope<A> d = real_dawson<A>(z.im, with_slopes);
      return {{rounded(gaussian) * kGaussianUnit, -times_any(d.value * factor, z.im)},
              {-rounded(d.slope * factor), times_any(gaussian, z.im) * (2 * kGaussianUnit)}};
    }
  }

  template <class F, class X>
  static JC_INLINE X fold(const X& x) {
    return Erfcx::fold<F>(X{-times_i(x[0])});
  }
  template <class F, class R, class X>
  static JC_INLINE R unfold(const R& r, const X& x) {
    const R turned = Erfcx::unfold<F>(r, X{-times_i(x[0])});
    return {turned[0], -times_i(turned[1])};
  }
};

// erfc(z) = exp(-z^2) w(iz), and for Re z < 0 that is 2 - erfc(-z).
// Worst of erfc in complex64: 0.58 at 11.606855+6.956868j
// Worst of erfc in complex128: 0.94 at 131.70084652776376+129.00564943610493j
// Bits of erfc: 86a3ba6edb73f38a d0e92e4ba4f8e57f
struct Erfc : ErrorFunction<Mirrored> {
  static constexpr int kFormulas = 3;

  template <class V>
  static JC_INLINE V formula(Complex<V> z) {
    return Erfcx::formula(z);
  }

  template <class A, class V>
  static JC_INLINE Results<V, 2> evaluate(Formula<2>, bool, Complex<V> z) {
    return real_erfc<A>(z.re, true);
  }

  template <class A, int kFormula, class V>
  static JC_INLINE Results<V, 2> evaluate(Formula<kFormula>, bool with_slopes, Complex<V> z) {
    const MaskOf<V> left = z.re < 0;
    const Results<V, 2> r =
        over_gaussian<A>(Formula<kFormula>{}, lifted<A>(Complex<V>{z.im, abs(z.re)}),
                         select(left, V(2), V(0)), with_slopes);
    return at_infinity<kFormula>(z.im, z.re,
                                 {{negate_if(left, r[0].re), -r[0].im}, conj_if(!left, -r[1])});
  }
};

// These functions are real on the real axis and imaginary on the other. This makes the zero part
// exactly 0.
template <class V>
JC_INLINE Complex<V> with_zeros_of(Complex<V> z, Complex<V> value) {
  return {select(z.re == 0, V(0), value.re), select(z.im == 0, V(0), value.im)};
}

// erf(z) = 1 - exp(-z^2) w(iz). That cancels near 0, so for |z| < 1 it is the Taylor series:
// 2 / sqrt(pi) times the sum of (-1)^n z^(2n+1) / (n! (2n + 1)).
// Worst of erf in complex64: 0.68 at 6e-45-2.1989e-41j
// Worst of erf in complex128: 0.84 at -1.7613875360401493e-308+1.5e-323j
// Bits of erf: 9b9fe244e5ce70c6 9b175e3f5719ceab
struct Erf : ErrorFunction<Odd> {
  static constexpr int kFormulas = 4;

  template <class V>
  static JC_INLINE V formula(Complex<V> z) {
    return select(has_real_error_formula(z.re, z.im), V(3), odd_faddeeva_formula(z));
  }

  template <class A, class V>
  static JC_INLINE Results<V, 2> evaluate(Formula<3>, bool, Complex<V> z) {
    return real_erfc<A>(z.re, false);
  }

  template <class A, int kFormula, class V>
  static JC_INLINE Results<V, 2> evaluate(Formula<kFormula>, bool with_slopes, Complex<V> z) {
    const Results<V, 2> r =
        over_gaussian<A>(Formula<kFormula>{}, lifted<A>(swapped(z)), V(1), with_slopes);
    return at_infinity<kFormula>(z.im, z.re, {with_zeros_of(z, -conj(r[0])), conj(r[1])});
  }

  template <class A, class V>
  static JC_INLINE Results<V, 2> evaluate(Taylor, bool with_slopes, Complex<V> z) {
    const LiftedPoint<V> at = lifted<A>(z);
    const Complex<A> s = squares<A>(at.z).of_z, sum = sum_of<ErfSeries, A>(s) * as<A>(at.z);
    const Complex<V> value = with_zeros_of(z, rounded(apart<A>({sum, 0}, at.lift)));
    return {value, with_slopes ? error_slope(complex_exp(-s), at) : value};
  }
};

// erfi(z) = -i erf(iz).
// Worst of erfi in complex64: 0.68 at 1.4496899-0.43851966j
// Worst of erfi in complex128: 0.84 at -1.7613875360401493e-308+1.5e-323j
// Bits of erfi: 922ac8bc22e748c7 6de601898483acdf
struct Erfi : Rotated<Erf> {
  template <class V>
  static JC_INLINE V formula(Complex<V> z) {
    return select(has_real_error_formula(z.im, z.re), V(3), odd_faddeeva_formula(z));
  }

  // erf(iy) = 2i exp(y^2) dawsn(y) / sqrt(pi).
  template <class A, int kFormula, class V>
  static JC_INLINE Results<V, 2> evaluate(Formula<kFormula> part, bool with_slopes, Complex<V> z) {
    if constexpr (kFormula < 3) {
      return Erf::evaluate<A>(part, with_slopes, z);
    } else {
      const A slope = real_gaussian<A>(z.im, 1) * two_over_root_pi<A>();
      return {{0, times_any(real_dawson<A>(z.im, false).value * slope, z.im)}, {rounded(slope), 0}};
    }
  }
};

// dawsn(z) = sqrt(pi) (w(z) - exp(-z^2)) / 2i. That cancels near 0, so for |z| < 1 it is the Taylor
// series: the sum of (-2)^n z^(2n+1) / (2n + 1)!!, with the slope 1 - 2z dawsn(z).
// Worst of dawsn in complex64: 0.64 at -98028.52+98028.52j
// Worst of dawsn in complex128: 0.91 at 1.2423172154722242+0j
// Bits of dawsn: 13da7dd1cee3bd55 9de80605a9b34f13
struct Dawsn : ErrorFunction<Odd> {
  static constexpr int kFormulas = 4;

  template <class V>
  static JC_INLINE V formula(Complex<V> z) {
    return Erf::formula(z);
  }

  template <class A, class V>
  static JC_INLINE Results<V, 2> evaluate(Formula<3>, bool with_slopes, Complex<V> z) {
    const ValueAndSlope<A> d = real_dawson<A>(z.re, with_slopes);
    return real_results(times_any(d.value, z.re), rounded(d.slope));
  }

  template <class A, int kFormula, class V>
  static JC_INLINE Results<V, 2> evaluate(Formula<kFormula>, bool with_slopes, Complex<V> z) {
    const auto w = less_gaussians<A>(Formula<kFormula>{}, lifted<A>(z), V(1), with_slopes);
    const Complex<V> value = with_zeros_of(z, from_faddeeva(w.value));
    return at_infinity<kFormula>(z.im, z.re, {value, with_slopes ? from_faddeeva(w.slope) : value});
  }

  template <class A, class V>
  static JC_INLINE Results<V, 2> evaluate(Taylor, bool with_slopes, Complex<V> z) {
    const LiftedPoint<V> at = lifted<A>(z);
    const Complex<A> sum = sum_of<DawsonSeries, A>(squares<A>(at.z).of_z) * as<A>(at.z);
    const Complex<V> value = with_zeros_of(z, rounded(apart<A>({sum, 0}, at.lift)));
    if (!with_slopes) return {value, value};
    return {value, rounded(apart<A>({sum * as<A>(at.z * V(-2)) + 1, 0}, at.even()))};
  }

  template <class A>
  static JC_SHARED_BY_OPS Complex<LanesOf<A>> from_faddeeva(const PartsApart<A>& w) {
    const A factor = constant<HalfRootPi, A>();
    return {w.im.times(factor), -w.re.times(factor)};
  }
};

// The nth derivative of erfcx, for 2 <= n <= kHighest, from which Python makes the higher
// derivatives of the whole family. tools/special_accuracy.py measures it as their second
// derivatives.
//
// It is i^n g[n](iz), where the derivatives of w obey g[n+1] = -2z g[n] - 2n g[n-1]. Run upwards,
// that magnifies errors by up to 2|z|^2 / n at each step. Near the origin, double words absorb
// that, for complex64 too. Far out only the term C exp(-z^2) goes upwards, and the ratios
// R[n] / R[n-1] come from the same recurrence run downwards.
// Bits of erfcx_derivative: cadd443dbce18c69 fcba4527c613e88b
struct ErfcxDerivative : Total<Mirrored> {
  using OperandKinds = Kinds<kComplex, kInteger>;
  static constexpr int kSlopes = 0, kFormulas = 2, kHighest = 16;

  template <class V>
  static JC_INLINE V formula(Complex<V> z, V) {
    return faddeeva_formula(z);
  }

  template <class, int kFormula, class V>
  static JC_INLINE Results<V, 1> evaluate(Formula<kFormula>, bool, Complex<V> z, V n) {
    return {derivative(kFormula == 1, z, n)};
  }

  template <class V>
  static JC_SHARED_BY_OPS Complex<V> derivative(bool far, const Complex<V>& z, const V& n) {
    using A = Dw<V>;
    const MaskOf<V> left = z.re < 0;
    const Complex<V> q{z.im, abs(z.re)};
    const V gaussians = select(left, V(2), V(0));
    WithExponent<A> sum;
    if (far) {
      const Faddeeva<WithExponent<A>, A> w = far_faddeeva<A>(q, false);
      const Complex<A> s = squared<A>(q), weight = w.weight - gaussians;
      const WithExponent<V> parts = split(q);
      WithExponent<A> term = upwards(gaussian_term(q, s, weight, true), parts, n);
      term.k = select(is_zero(rounded(weight)) | !(s.re.hi < 2000), V(-0x1p30), term.k);
      sum = w.rational * ratios(parts, n) + term;
    } else {
      const auto g = near_less_gaussians<A>(q, gaussians, true, Upto::kSecond);
      sum = upwards<A>({{g.value, 0}, {g.slope, 0}}, WithExponent<V>{q, 0}, n);
    }
    // On the left this is -(-i)^n sum, and on the right the conjugate of i^n sum.
    const V quarters = modulo_four(n) + kIntegerShift<V>;
    Complex<V> value = rounded(sum);
    value = select(fraction_bit(quarters, 0), -times_i(value), value);
    value = negate_if(fraction_bit(quarters, 1) ^ left, value);
    value = conj_if(!left, negate_if(fraction_bit(quarters, 0) & !left, value));
    return declined_where((n < 2) | (n > kHighest) | ((z.re == -kInfinity) & (z.im > 0)), value);
  }

  // g[n] from g[0] and g[1].
  template <class A, class V>
  static JC_SHARED_BY_OPS WithExponent<A> upwards(const ValueAndSlope<WithExponent<A>>& g,
                                                  const WithExponent<V>& z, const V& n) {
    const Complex<A> factor = as<A>(z.fraction * V(-2));
    const V shrink = power_of_two(max(z.k * -2, -200));
    const V gap = power_of_two(min(max(g.value.k + z.k - g.slope.k, -200), 200));
    Complex<A> earlier = times_power_of_two(g.value.fraction, gap), now = g.slope.fraction;
    for (int j = 1; j < kHighest && any(n > j); ++j) {
      const Complex<A> next = now * factor + earlier * (shrink * (-2.0 * j));
      earlier = now, now = select(n > j, normalised(next), now);
    }
    return {now, fma(n - 1, z.k, g.slope.k)};
  }

  // R[n] / R[0]. No denominator vanishes: the 36th Hermite polynomial's zeros are all below 8.
  template <class V>
  static JC_INLINE WithExponent<Dw<V>> ratios(const WithExponent<V>& z, const V& n) {
    const V shrink = power_of_two(max(fma(z.k, -2, -1), -200));
    Complex<V> ratio{0, 0}, all{1, 0};
    for (int j = 35; j > 0; --j) {
      ratio = reciprocal(z.fraction + ratio * shrink) * V(-j);
      all = select(n < j, all, all * ratio);
    }
    return {as<Dw<V>>(all), -(n * z.k)};
  }
};

// The real part of F = w(z) / (sigma sqrt(2 pi)), for z = (x + i gamma) / (sigma sqrt 2). Far out,
// F is i / (pi (x + i gamma)) times the asymptotic series, which does not divide by sigma and so
// holds at sigma = 0. The slopes are F's derivative by x + i gamma, and the real derivative by
// sigma, which is sigma Re F''.
//
// Each result has its own power of two, since dividing by a tiny width can bring back into range a
// factor that would underflow.
// Worst of voigt_profile in complex64: 0.50 at -5886.571, 2.0836315, 5886.5005
// Worst of voigt_profile in complex128: 0.60 at 1.3376579368717707e+195, 8.013518166853797e+193,
//     9.93771967223597e+134
// Bits of voigt_profile: a3b6ff75b1f867d5 a8774d01cb3f583c
struct VoigtProfile : ErrorFunction<Op> {
  using OperandKinds = Kinds<kReal, kReal, kReal>;
  using ValueKinds = Kinds<kReal>;
  static constexpr int kSlopes = 2, kFormulas = 2;

  template <class V>
  static JC_INLINE V formula(V x, V sigma, V gamma) {
    return select(max(abs(x), gamma) > sigma * (kFaddeevaFar * 1.425), V(1), V(0));
  }

  template <class A, int kFormula, class V>
  static JC_INLINE Results<V, 3> evaluate(Formula<kFormula> part, bool with_slopes, V x, V sigma,
                                          V gamma) {
    const Complex<V> point{abs(x), abs(gamma)};
    const Results<V, 3> r = profile<A>(part, with_slopes, point, abs(sigma));
    return select((sigma < 0) | (gamma < 0), Results<V, 3>::filled(kNaN),
                  Results<V, 3>{r[0], {times_sign(r[1].re, x), r[1].im}, r[2]});
  }

  template <class A, class V>
  static JC_INLINE Results<V, 3> profile(Trapezoid, bool with_slopes, Complex<V> point, V sigma) {
    return in_units_of_sigma<A>(true, with_slopes, point, sigma);
  }

  template <class A, class V>
  static JC_INLINE Results<V, 3> profile(FarOut, bool with_slopes, Complex<V> point, V sigma) {
    const V size = max(point.re, point.im);
    const MaskOf<V> plain = (size > 0x1p-50) & (size < 0x1p50) & zero_or_above(sigma, kSmall) &
                            zero_or_above(point.re, kSmall) & zero_or_above(point.im, kSmall);
    Stretched<V> s{point, {0, 0}, 0, sigma, sigma, 0};
    if (!all(plain)) s = stretched(plain, point, sigma, order(point));
    const Complex<A> over_z = conj(as<A>(s.point) * reciprocal(squares<A>(s.point).of_size));
    const Complex<V> ratio =
        top_word(over_z) * select(s.sigma < max(s.point.re, s.point.im) * 0x1p-60, V(0), s.sigma);
    const Asymptotic<V> excess = asymptotic<A>(ratio * ratio);
    const Complex<A> leading = times_i(over_z * constant<OneOverPi, A>());
    V value = scale_far(rounded(enlarged(leading, excess.value).re), s.k - s.lift.im);
    Complex<V> slope{0, 0};
    V by_sigma = 0;
    if (with_slopes) {
      const Complex<A> falling = leading * over_z;
      slope = -rounded(enlarged(falling, excess.slope));
      slope = {scale_far(slope.re, twice(s.k) - (s.lift.re + s.lift.im)),
               scale_far(slope.im, twice(s.k))};
      const A bend = enlarged(falling * over_z, excess.second).re * twice(s.width);
      by_sigma = scale_far(rounded(bend), fma(s.k, 3, s.width_k) - s.lift.im);
    }
    // The term exp(-z^2) counts only beside the real axis. Past x = 128 sigma it underflows even
    // when divided by sigma^2.
    const MaskOf<V> shows = (point.im * 0x1p12 < sigma) & (point.re * 0x1p-7 < sigma);
    if (any(shows)) {
      const Results<V, 3> more = in_units_of_sigma<A>(false, with_slopes, point, sigma);
      value = select(shows, value + more[0].re, value);
      slope.re = select(shows, slope.re + more[1].re, slope.re);
      by_sigma = select(shows, by_sigma + more[2].re, by_sigma);
    }
    return {{value, 0}, slope, {by_sigma, 0}};
  }

  // A coordinate that is this far below the scale is lifted, so that no product underflows.
  static constexpr double kFloor = -200, kSmall = 0x1p-150;

  // The operands times 2^k, with each tiny coordinate of the point lifted by a further 2^lift
  // (rescaling.h). The given sigma is width * 2^width_k.
  template <class V>
  struct Stretched {
    Complex<V> point, lift;
    V k, sigma, width, width_k;
  };

  // Divides the operands by 2^size. The `plain` lanes are in range as they are, and are left alone.
  template <class V>
  static JC_SHARED_BY_OPS Stretched<V> stretched(MaskOf<V> plain, const Complex<V>& point,
                                                 const V& sigma, const V& size) {
    const ScaledInput<V> s(point, -size, {kFloor, kFloor});
    const WithExponent<V> width = split(Complex<V>{sigma, 0});
    return {select(plain, point, s.z),
            select(plain, Complex<V>{0, 0}, s.lift),
            select(plain, V(0), -size),
            select(plain, sigma, scale_far(sigma, -size)),
            select(plain, sigma, width.fraction.re),
            select(plain, V(0), width.k)};
  }

  // The results from w(z) if `whole`, and otherwise from its term exp(-z^2) alone.
  template <class A, class V>
  static JC_SHARED_BY_OPS Results<V, 3> in_units_of_sigma(bool whole, bool with_slopes,
                                                          const Complex<V>& point, const V& sigma) {
    const MaskOf<V> plain = (sigma > 0x1p-50) & (sigma < 0x1p50) & zero_or_above(point.re, kSmall) &
                            zero_or_above(point.im, kSmall);
    Stretched<V> given{point, {0, 0}, 0, sigma, sigma, 0};
    if (!all(plain)) given = stretched(plain, point, sigma, order(sigma));
    const V k = given.k, lift = given.lift.re;
    const A unit = reciprocal(as<A>(given.width)) * constant<RootHalf, A>();
    // A gamma that is small enough to be lifted changes nothing here.
    const Complex<A> z{unit * given.point.re,
                       unit * select(given.lift.im > 0, V(0), given.point.im)};
    const A xx = z.re * z.re, yy = z.im * z.im;
    const Complex<A> s{normalised(xx - yy), twice(z.re * z.im)};
    const WithExponent<A> gaussian = complex_exp(-s);
    Complex<A> w = gaussian.fraction, slope;
    V value_k = k;
    if (whole) {
      const auto parts = near_faddeeva(z, s, xx + yy, with_slopes, Upto::kSecond);
      w = times_power_of_two(w, power_of_two(min(max(gaussian.k, -300), 300))) * parts.weight;
      if (with_slopes) slope = parts.rational_slope + w * times_power_of_two(z, V(-2));
      w.re = w.re + parts.rational.re;
    } else {
      if (with_slopes) slope = w * times_power_of_two(z, V(-2));
      value_k = k + gaussian.k;
    }
    const A height = unit * constant<OneOverRootPi, A>();
    const Complex<V> value{scale_far(rounded(w.re * height), value_k), 0};
    if (!with_slopes) return {value, value, value};

    // w'' = -2 (w + z w').
    const A steepness = height * unit, bend = normalised((slope * z).re + w.re);
    const Complex<V> first = rounded(slope * steepness);
    const V slope_k = value_k + k;
    return {value,
            {scale_far(first.re, slope_k - lift), scale_far(first.im, slope_k)},
            {scale_far(-rounded(bend * steepness * constant<RootHalf, A>()), slope_k + 1), 0}};
  }
};

}  // namespace jaxcomplex::JC_TARGET
