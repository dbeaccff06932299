// The starting values of the recurrences: K at orders mu and mu + 1, for |mu| <= 1/2 and Re w >= 0.
//
// K is held as its *amplitude* S, where K = sqrt(pi / 2w) exp(-w) S. S tends to 1 at large w.
#pragma once

#include "xla_kernels/math/special/shared/elementary.h"

namespace jaxcomplex::JC_TARGET {

// The state of the recurrence at order v: value = S[v], and gap = w (S[v + 1] - S[v]). At large w
// neighbouring orders nearly agree, so subtracting them later would lose the digits that the scaled
// functions' slopes need.
template <class A>
struct Rung {
  Complex<A> value, gap;
  LanesOf<A> k;  // both are over 2^k
};

// A nonzero w in the right half-plane, and then w, 1 / w and 1 / sqrt(w) with separate exponents.
template <class A, class V = LanesOf<A>>
struct BesselArgument {
  Complex<V> w;
  WithExponent<A> whole, over, over_root;
};

template <class A, class V>
JC_SHARED_BY_OPS BesselArgument<A> bessel_argument(const Complex<V>& w) {
  const WithExponent<V> parts = split(w);
  const V k = round(half(parts.k));
  const Complex<V> f = parts.fraction * power_of_two(parts.k - twice(k));
  const V over_size = near_rsqrt(norm(f)), large2 = half(fma(norm(f), over_size, f.re));
  const V factor = near_rsqrt(large2) * over_size;
  Complex<A> root = as<A>(Complex<V>{large2 * factor, -half(f.im) * factor});
  if constexpr (kHasTwoWords<A>) {
    const Complex<V> excess = rounded(inline_product(square(root), f) - 1);
    const Complex<V> lo = top_word(root) * (excess * V(-0.5));
    root.re.lo = lo.re, root.im.lo = lo.im;
  }
  return {w, {as<A>(f), twice(k)}, {root * root, -twice(k)}, {root, -k}};
}

// The rung at order mu, from excess = S - 1 and slope = w S', which are small enough for one word.
// Its gap is (mu + 1/2) S - w S'.
template <class A, class V>
JC_INLINE Rung<A> rung_of(V mu, const Complex<V>& excess, const Complex<V>& slope) {
  const Complex<A> value = as<A>(excess) + 1;
  return {value, value * as<A>(exact_sum(mu, V(0.5))) + as<A>(-slope), 0};
}

// For |w| >= 1, S = 1 + (mu^2 - 1/4) u^2 p, where u = 1 / (1 + sqrt(w)) and p is a polynomial in u
// and mu^2 from tools/bessel_fit.py. For mu = 1/2 that gives S = 1, which is exact at any w.
template <class A, class V>
JC_SHARED_BY_OPS Rung<A> by_polynomial(const V& mu, const BesselArgument<A>& at) {
  using Fit = std::conditional_t<kHasTwoWords<A>, AmplitudeFit, AmplitudeFloatFit>;
  const V c = fma(mu, mu, -0.25);
  const Complex<V> zero{0, 0};
  if (all(c == 0)) return rung_of<A>(mu, zero, zero);

  const Complex<V> r = top_word(at.over_root.fraction) * power_unless_tiny(min(at.over_root.k, 1));
  const Complex<V> u = r * reciprocal(r + 1), t{fma(u.re, 4, -1), u.im * 4};
  Complex<V> p = zero, by_t = zero;
  for (int n = Fit::kRows - 1; n >= 0; --n) {
    const V term = horner(terms_of<Fit>() + n * Fit::kColumns, Fit::kColumns, 0, c);
    by_t = by_t * t + p, p = multiply_add(p, t, term);
  }
  const Complex<V> weight = u * u * c;
  const Complex<V> slope = weight * (u - 1) * (p + u * V(2) * by_t);
  return rung_of<A>(mu, select(c == 0, zero, weight * p), select(c == 0, zero, slope));
}

// Hankel's expansion, for |w| > kBesselFar: S is the sum of a[k] / w^k, with a[0] = 1 and
// a[k] = a[k - 1] (mu^2 - (k - 1/2)^2) / 2k. Summing even and odd k apart gives S at -w too.
constexpr double kBesselFar = 32;

template <class A, class V>
JC_SHARED_BY_OPS void by_asymptotic_series(const V& mu, const BesselArgument<A>& at, Rung<A>& here,
                                           Rung<A>& opposite) {
  const V c = fma(mu, mu, -0.25);
  const Complex<V> over = top_word(at.over.fraction) * power_unless_tiny(at.over.k);
  Complex<V> even{0, 0}, odd = even, even_slope = even, odd_slope = even;
  // Horner's rule, from the smallest term. Each step multiplies by 1 / w, and so swaps even and
  // odd.
  for (int n = kHasTwoWords<A> ? 18 : 8; n > 0; --n) {
    const Complex<V> ratio = over * ((c - n * (n - 1)) * (0.5 / n));
    const Complex<V> was_odd = odd, was_odd_slope = odd_slope;
    odd = ratio * (even + 1), odd_slope = ratio * (even_slope - n);
    even = ratio * was_odd, even_slope = ratio * was_odd_slope;
  }
  here = rung_of<A>(mu, even + odd, even_slope + odd_slope);
  opposite = rung_of<A>(mu, even - odd, even_slope - odd_slope);
}

// Temme's (1975) series. With c[k] = (w^2 / 4)^k / k!, K[mu] is the sum of c[k] f[k], and K[mu + 1]
// is 2 / w times that of c[k] (p[k] - k f[k]), where
//
//   p[0] = (w/2)^-mu gamma(1 + mu) / 2,   p[k] = p[k - 1] / (k - mu),
//   q[0] = (w/2)^mu gamma(1 - mu) / 2,    q[k] = q[k - 1] / (k + mu),
//   f[0] = (p[0] - q[0]) / mu,            f[k] = (k f[k - 1] + p[k - 1] + q[k - 1]) / (k^2 - mu^2).
template <class A>
struct TemmeTerms {
  Complex<A> f, p, q;

  template <class V>
  JC_INLINE TemmeTerms next(V mu, int k) const {
    const A less = as<A>(ordered_difference(V(k), mu)), more = as<A>(ordered_sum(V(k), mu));
    const A over = reciprocal(less * more);
    return {(f * V(k) + (p + q)) * over, p * (more * over), q * (less * over)};
  }
};

template <class A, class V>
JC_SHARED_BY_OPS TemmeTerms<A> first_temme_terms(const V& mu, const WithExponent<A>& w) {
  // f[0] is 0 / 0 at mu = 0. It is even in mu, and at 2^-100 equals its limit to every digit.
  const V size = max(abs(mu), 0x1p-100);
  const Complex<A> log = complex_log(WithExponent<A>{w.fraction, w.k - 1});
  const RealExp<A> rise = real_exp<Accuracy::kHigh>(-log.re * size);
  const Complex<A> turn = small_phasor<Accuracy::kHigh>(-log.im * size);
  const V power = power_of_two(rise.k);
  const A up = times_power_of_two(rise.fraction(), power);
  const A down = times_power_of_two(reciprocal(rise.fraction()), power_of_two(-rise.k));
  // sinh comes from exp - 1, because up - down would cancel for a small mu.
  const A less_one = times_power_of_two(rise.excess, power) + as<A>(exact_sum(power, V(-1)));
  const A sinh = half(less_one * (down + V(1))), cosh = half(up + down);

  // 1 / gamma(1 +- size) = even -+ size odd.
  const A size2 = as<A>(square(size));
  const A even = sum_of<ReciprocalGammaEven, A>(size2), odd = sum_of<ReciprocalGammaOdd, A>(size2);
  const A above = even - odd * size, below = even + odd * size, both = reciprocal(above * below);
  const A of_cosh = odd * both, of_sinh = even * both * reciprocal(as<A>(size));
  const Complex<A> f{turn.re * (of_cosh * cosh + of_sinh * sinh),
                     turn.im * (of_cosh * sinh + of_sinh * cosh)};
  const Complex<A> rising = turn * half(up * below * both);
  const Complex<A> falling = conj(turn) * half(down * above * both);
  return {f, select(mu < 0, falling, rising), select(mu < 0, rising, falling)};
}

// Sums Temme's series, for |w| < 1. `growth` is exp(w), which turns K into its amplitude.
template <class A, class V>
JC_SHARED_BY_OPS Rung<A> by_power_series(const V& mu, const BesselArgument<A>& at,
                                         const WithExponent<A>& growth) {
  const TemmeTerms<A> first = first_temme_terms(mu, at.whole), second = first.next(mu, 1);
  // w^2 / 4. Below |w| = 2^-80 it changes nothing and counts as 0, to avoid slow subnormals.
  const Complex<A> square = times_power_of_two(
      at.whole.fraction * at.whole.fraction,
      select(at.whole.k < -80, V(0), V(0.25)) * power_of_two(twice(max(at.whole.k, -80))));
  TemmeTerms<V> terms{rounded(second.f), rounded(second.p), rounded(second.q)};
  Complex<V> power{1, 0}, own{0, 0}, next = own;
  for (int k = 2; k < (kHasTwoWords<A> ? 11 : 7); ++k) {
    terms = terms.next(mu, k), power = power * (top_word(square) * V(1.0 / k));
    own = own + power * terms.f;
    next = next + power * (terms.p + terms.f * V(-k));
  }
  const Complex<A> value = first.f + square * (second.f + as<A>(own));
  const Complex<A> half_next = first.p + square * (second.p - second.f + as<A>(next));
  const Complex<A> gap =
      times_power_of_two(half_next, V(2)) - scale_far(at.whole.fraction * value, at.whole.k);
  const WithExponent<A> factor = at.whole * at.over_root * growth;
  const Complex<A> fraction = factor.fraction * constant<RootTwoOverPi, A>();
  return {value * fraction, gap * fraction, factor.k};
}

}  // namespace jaxcomplex::JC_TARGET
