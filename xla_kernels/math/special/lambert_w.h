// Lambert's W, on every branch k. Its slope is W / (z (1 + W)).
//
// The first estimate is within a quarter of the root, and follows Corless et al. (1996). With
// L = log z + 2 pi i k and p = +-sqrt(2 (e z + 1)), it is
//
//   e z / (1 + p + p^2 / (6 + 3p/8))     near -1/e, and for |z| < 8 on branch 0
//   L - log L + log(L) / L               elsewhere
//
// It takes two steps of Fritsch, Shafer and Crowley's (1973) iteration, which has fourth order, and
// for complex128 one more in double words:
//
//   r = log(z / W) - W,   v = 1 + W,   q = v (v + 2r/3),   W += W r (q - r/2) / (v (q - r))
//
// That divides by 1 + W, which vanishes at -1/e. So for |p| < 1/4, W is the series
// -1 + p - p^2/3 + 11p^3/72 - ... instead. For a tiny z on branch 0 it is z - z^2 + 3z^3/2.
//
// Budget, in norm: 0.71 for rounding both parts, and under 0.05 for the rest.
#pragma once

#include "xla_kernels/math/special/shared/elementary.h"
#include "xla_kernels/math/symmetry.h"
#include "xla_kernels/math/total_op.h"

namespace jaxcomplex::JC_TARGET {

// Worst of lambertw[-1] in complex64: 0.67 at 0.19158311j
// Worst of lambertw[1] in complex128: 0.68 at -6.260144391432899e-239+0.07691467530679165j
// Bits of lambertw: 5c3a0323e891cfa8 df2d8ff1562aa600
struct Lambertw : Total<Mirrored> {
  using OperandKinds = Kinds<kComplex, kBranch>;
  static constexpr int kFormulas = 2;
  using Iteration = Formula<0>;
  using BranchPoint = Formula<1>;

  // Whether |p| < largest_p, on one of the branches 0 and -1, which are those that meet at -1/e in
  // the upper half-plane. |z + 1/e| is |p|^2 / 2e.
  template <class V>
  static JC_INLINE MaskOf<V> within(double largest_p, Complex<V> z, V k) {
    const double radius = largest_p * largest_p * 0.18393;
    return (norm(z - word<MinusOneOverE, V>()) < radius * radius) & (abs(k + 0.5) < 1);
  }

  template <class V>
  static JC_INLINE V formula(Complex<V> z, V k) {
    return select(within(0.25, z, k), V(1), V(0));
  }

  template <class A, class V>
  static JC_INLINE Results<V, 2> evaluate(BranchPoint, bool with_slopes, Complex<V> z, V k) {
    const Complex<A> p2 = twice_e_times_offset<A>(z);
    Complex<A> p = as<A>(upper_root(top_word(p2)));
    if constexpr (kHasTwoWords<A>) {
      const Complex<V> miss = rounded(p2 - p * p);
      const Complex<V> lo = miss * reciprocal(top_word(p) * V(2));
      p.re.lo = lo.re, p.im.lo = lo.im;
    }
    p = negate_if(k < 0, p);
    const Complex<A> plus_one = sum_of<BranchSeries, A>(p) * p, w = plus_one - 1;
    const Complex<V> value = rounded(w);
    const Complex<V> slope = with_slopes ? rounded(w * reciprocal(plus_one * as<A>(z))) : value;
    return real_where(offset_from<MinusOneOverE, V>(z.re) > 0, z, k, {value, slope});
  }

  template <class A, class V>
  static JC_INLINE Results<V, 2> evaluate(Iteration, bool with_slopes, Complex<V> z, V k) {
    // Far out on branch 0, a slight y gives a proportional Im W. It is lifted, since its products
    // would be slow subnormals.
    const MaskOf<V> slight = (k == 0) & (z.im < z.re * 0x1p-200) & (z.im > 0) & is_finite(z.re);
    if (!any(slight)) return iterated<A>(with_slopes, z, k);
    const V lift = select(slight, order(z.re) - order(z.im) - 200, V(0));
    const Results<V, 2> r = iterated<A>(with_slopes, {z.re, scale_far(z.im, lift)}, k);
    return {{r[0].re, scale_far(r[0].im, -lift)}, {r[1].re, scale_far(r[1].im, -lift)}};
  }

  template <class A, class V>
  static JC_SHARED_BY_OPS Results<V, 2> iterated(bool with_slopes, const Complex<V>& z,
                                                 const V& k) {
    const WithExponent<V> parts = split(z);
    Complex<V> log = complex_log(parts);
    log.im = fma(k, 4 * kHalfPi, log.im);
    Complex<V> start = starting_point(unless_tiny(z), k, log);
    for (int i = 0; i < 2; ++i) start = start + step<V>(parts, start);
    Complex<A> w = as<A>(start);
    if constexpr (kHasTwoWords<A>) w = w + as<A>(step<A>(parts, start));

    Complex<V> value = rounded(w), slope = value;
    if (with_slopes) {
      const Complex<A> below = (w + 1) * as<A>(parts.fraction);
      slope = rounded(WithExponent<A>{w * reciprocal(below), -parts.k});
    }
    const MaskOf<V> principal = k == 0, tiny = principal & (parts.k < -22);
    if (any(tiny | is_zero(z) | has_inf(z))) {
      // Where z^2 would underflow, it is 0 without a slow subnormal on the way.
      const Complex<V> small = select(parts.k < -540, Complex<V>{0, 0}, z);
      const Complex<V> excess = small * (small * V(1.5) - 1);
      const Complex<V> of_slope = z * (small * V(4.5) - 2);
      value = select(is_zero(z), select(principal, z, Complex<V>{-kInfinity, 0}),
                     select(tiny, z + small * excess, value));
      value = select(has_inf(z), Complex<V>{kInfinity, angle_at_infinity<A>(parts, k)}, value);
      slope = select(tiny, of_slope + 1, slope);
    }
    return real_where((z.re > word<MinusOneOverE, V>()) & (principal | (z.re < 0)), z, k,
                      {value, slope});
  }

  template <class A, class V>
  static JC_SHARED_BY_OPS V angle_at_infinity(const WithExponent<V>& z, const V& k) {
    return rounded(complex_log(WithExponent<A>{as<A>(z.fraction), 0}).im +
                   constant<Pi, A>() * twice(k));
  }

  // Makes the imaginary parts exactly 0 on the real axis, for branches 0 and -1. `between` says
  // where z is in the branch's real interval.
  template <class V>
  static JC_INLINE Results<V, 2> real_where(MaskOf<V> between, Complex<V> z, V k, Results<V, 2> r) {
    const MaskOf<V> real = between & (z.im == 0) & (abs(k + 0.5) < 1);
    return {{r[0].re, select(real, V(0), r[0].im)}, {r[1].re, select(real, V(0), r[1].im)}};
  }

  template <class A, class V>
  static JC_INLINE Complex<A> twice_e_times_offset(Complex<V> z) {
    return Complex<A>{offset_from<MinusOneOverE, A>(z.re), as<A>(z.im)} * constant<TwoE, A>();
  }

  // sqrt(z) in one word, for Im z >= 0 and a |z|^2 that is in range.
  template <class V>
  static JC_SHARED_BY_OPS Complex<V> upper_root(const Complex<V>& z) {
    const V size = norm(z), large2 = half(fma(size, near_rsqrt(size), abs(z.re)));
    const V over_large = near_rsqrt(large2);
    const Complex<V> root{large2 * over_large, half(z.im) * over_large};
    return select(z.re < 0, swapped(root), root);
  }

  // `log` is that of z on branch k.
  template <class V>
  static JC_SHARED_BY_OPS Complex<V> starting_point(const Complex<V>& z, const V& k,
                                                    const Complex<V>& log) {
    const MaskOf<V> by_root = ((k == 0) & (norm(z) < 64)) | within(1.1, z, k);
    Complex<V> start = log;
    if (!all(by_root)) {
      const Complex<V> log_log = complex_log(WithExponent<V>{log, 0});
      start = log - log_log + log_log * reciprocal(log);
    }
    if (any(by_root)) {
      // W = z / exp(W), and exp(W + 1) is about 1 + p + p^2 / (6 + 3p/8).
      const Complex<V> p2 = twice_e_times_offset<V>(z), p = negate_if(k < 0, upper_root(p2));
      const Complex<V> below = p * V(0.375) + 6;
      const Complex<V> above = (p + 1) * below + p2;
      const Complex<V> ez = z * half(word<TwoE, V>());
      start = select(by_root, ez * below * reciprocal(above), start);
    }
    return start;
  }

  // One step of the iteration: what to add to w. The logarithm is taken on whichever sheet makes
  // the residual r small.
  template <class A, class V>
  static JC_SHARED_BY_OPS Complex<V> step(const WithExponent<V>& z, const Complex<V>& w) {
    Complex<A> log = complex_log(WithExponent<A>{as<A>(z.fraction) * reciprocal(as<A>(w)), z.k});
    log.im = unwound(log.im, w.im);
    const Complex<V> r = rounded(Complex<A>{log.re + -w.re, log.im + -w.im}), v = w + 1;
    const Complex<V> q = v * (v + r * V(2.0 / 3));
    const Complex<V> above = w * r * (q + r * V(-0.5));
    return above * reciprocal(v * (q - r));
  }
};

}  // namespace jaxcomplex::JC_TARGET
