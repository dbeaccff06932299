// The exponential integral E1, whose slope is -exp(-z) / z. With x = Re z and Euler's gamma:
//
//   |z| > 48        exp(-z) / z (1 - 1/z + 2!/z^2 - 3!/z^3 + ...)
//   |z| + x < 3     -gamma - log z - the sum of (-z)^n / (n n!) from n = 1
//   elsewhere       exp(-z) / (z + 1 - 1 / (z + 3 - 4 / (z + 5 - 9 / (z + 7 - ...))))
//
// The power series cancels by a factor of exp(|z| + x), and the continued fraction needs about
// 200 / (|z| + x) levels, which is why that parabola divides them. Each element takes as many terms
// as it needs, up to 128.
//
// Budget, in norm: 0.71 for rounding both parts, and 0.5 for the fraction's levels in one word.
#pragma once

#include "xla_kernels/math/special/shared/elementary.h"
#include "xla_kernels/math/symmetry.h"
#include "xla_kernels/math/total_op.h"

namespace jaxcomplex::JC_TARGET {

// Worst of exp1 in complex64: 0.63 at 1.8294464+0.39653865j
// Worst of exp1 in complex128: 0.77 at 701.8866709044102-1.282599410356066e-13j
// Bits of exp1: b5dd9a8f3741a36b 487d8a656cdce868
struct Exp1 : Total<Mirrored> {
  static constexpr int kFormulas = 3;
  using ContinuedFraction = Formula<0>;
  using PowerSeries = Formula<1>;
  using AsymptoticSeries = Formula<2>;

  // Here the asymptotic series' least term is under u/4000.
  static constexpr double kFar = 48;

  template <class V>
  static JC_INLINE V formula(Complex<V> z) {
    return select(norm(z) > kFar * kFar, V(2), select(z.im * z.im < fnma(z.re, 6, 9), V(1), V(0)));
  }

  // The coefficients are real, so Clenshaw's recurrence sums the series in real arithmetic, from 2x
  // and |z|^2.
  template <class A, class V>
  static JC_INLINE Results<V, 2> evaluate(PowerSeries, bool with_slopes, Complex<V> given) {
    const Complex<V> z = unless_tiny(given);
    const V size = min(rough_root(norm(z)), kFar), spread = rough_root(size);
    const V count = kHasTwoWords<A> ? fma(spread, 9.3, size + 11) : fma(spread, 6.3, size + 6);
    const A size2 = as<A>(sum_of_squares(abs(z.re), z.im)), zero = as<A>(V(0));
    const V minus_twice_x = z.re * -2;
    const Term* terms = terms_of<EinTerms>();
    A now = zero, before = zero;
    for (int end = 128; end > 0; end -= 4) {
      const MaskOf<V> needed = count > end - 4;
      if (!any(needed)) continue;
      for (int n = end - 1; n >= end - 4; --n) {
        const A next = now * minus_twice_x + (as<A>(terms[n]) - before * size2);
        before = now, now = next;
      }
      now = select(needed, normalised(now), zero),
      before = select(needed, normalised(before), zero);
    }
    const WithExponent<V> parts = split(given);
    const Complex<A> log = complex_log(WithExponent<A>{as<A>(parts.fraction), parts.k});
    const A re = (now * z.re + before * size2) - (log.re + constant<EulerGamma, A>());
    const Complex<V> value = rounded(Complex<A>{re, now * z.im - log.im});
    return finished(given, select(is_zero(given), Complex<V>{kInfinity, 0}, value),
                    with_slopes ? -rounded(over_z(complex_exp(as<A>(-z)), given)) : value);
  }

  // The fraction is summed from the bottom up. All but its top two levels use one word, and keep
  // numerator and denominator apart, so that they need one reciprocal in all.
  template <class A, class V>
  static JC_INLINE Results<V, 2> evaluate(ContinuedFraction, bool with_slopes, Complex<V> z) {
    const V reach = max(rough_root(norm(z)) + z.re, 3);
    const V depth =
        fma(rough_reciprocal(reach), kHasTwoWords<A> ? 210 : 60, kHasTwoWords<A> ? 7 : 4);
    // The level that has been reached is above / below.
    Complex<V> above{1, 0}, below{0, 0};
    for (int end = 81; end > 1; end -= 4) {
      const MaskOf<V> needed = depth > end - 4;
      if (!any(needed)) continue;
      for (int n = end; n > end - 4; --n) {
        const Complex<V> next = (z + (2 * n + 1)) * above;
        const V weight = (n + 1) * (n + 1);
        const Complex<V> earlier = below;
        below = above,
        above = {fnma(weight, earlier.re, next.re), fnma(weight, earlier.im, next.im)};
      }
      above = select(needed, above, Complex<V>{1, 0}),
      below = select(needed, below, Complex<V>{0, 0});
    }
    const V shrink = power_of_two(-exponent(abs(above.re) + abs(above.im)));
    const Complex<V> rest = below * (shrink * -4) * reciprocal(above * shrink);
    const Complex<A> second = as<A>(z) + 3 + as<A>(rest);
    const Complex<A> first = as<A>(z) + 1 - reciprocal(second);
    const WithExponent<A> decay = complex_exp(as<A>(-z));
    const Complex<V> value = rounded(WithExponent<A>{decay.fraction * reciprocal(first), decay.k});
    return finished(z, value, with_slopes ? -rounded(over_z(decay, z)) : value);
  }

  // Beside the cut E1 also has the logarithm's -i pi, which the series lacks.
  template <class A, class V>
  static JC_INLINE Results<V, 2> evaluate(AsymptoticSeries, bool with_slopes, Complex<V> z) {
    const WithExponent<A> leading = over_z(complex_exp(as<A>(-z)), z);
    // Further out the series is 1, and its terms' products would be slow subnormals.
    const MaskOf<V> counts = max(abs(z.re), z.im) < 0x1p100;
    const Complex<V> small = -reciprocal(select(counts, z, Complex<V>{0x1p100, 0}));
    Complex<V> excess{0, 0};
    for (int n = kHasTwoWords<A> ? 32 : 8; n > 0; --n) {
      excess = small * V(n) * (excess + 1);
    }
    Complex<V> value = rounded(WithExponent<A>{enlarged(leading.fraction, excess), leading.k});
    value.im = select((z.re < 0) & (z.im < 1), value.im - word<Pi, V>(), value.im);
    const Complex<V> slope = with_slopes ? -rounded(leading) : value;
    // At x = -infinity the result is infinite, and an infinite y leaves it no phase.
    return finished(z, declined_where((z.re == -kInfinity) & is_inf(z.im), value), slope);
  }

  template <class A, class V>
  static JC_SHARED_BY_OPS WithExponent<A> over_z(const WithExponent<A>& decay,
                                                 const Complex<V>& z) {
    const WithExponent<V> parts = split_divisor(z);
    // At x = -infinity, exp(-z) / z must be infinite, so z's own exponent is left out.
    const V k = select(z.re == -kInfinity, V(0), parts.k);
    return decay * WithExponent<A>{reciprocal(as<A>(parts.fraction)), -k};
  }

  // Makes the imaginary parts exactly 0 where the results are real.
  template <class V>
  static JC_INLINE Results<V, 2> finished(Complex<V> z, Complex<V> value, Complex<V> slope) {
    const MaskOf<V> on_axis = z.im == 0;
    return {{value.re, select(on_axis & !(z.re < 0), V(0), value.im)},
            {slope.re, select(on_axis, V(0), slope.im)}};
  }
};

}  // namespace jaxcomplex::JC_TARGET
