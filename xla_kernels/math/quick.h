// Cheaper formulas for the terms of a sum, where an error counts only against the term's modulus.
//
// Where it is `ordinary`, each function is within 2 ULP in norm, and the quotient is as accurate as
// XLA's. The caller runs the op itself elsewhere.
// They run with subnormals flushed, and a zero that they give may have either sign.
#pragma once

#include "xla_kernels/lanes/divider.h"
#include "xla_kernels/math/ranges.h"
#include "xla_kernels/math/real/atan2.h"
#include "xla_kernels/math/real/exp.h"
#include "xla_kernels/math/real/log.h"
#include "xla_kernels/math/real/trig.h"

namespace jaxcomplex::JC_TARGET {

// Whether a squared modulus is far enough from the ends of the range to divide by.
template <class V>
JC_INLINE MaskOf<V> is_moderate_norm(V norm) {
  return (norm > kTwoTo<-2 * kRange<V, 2>>)&(norm < kTwoTo<2 * kRange<V, 2>>);
}

struct QuickAbs {
  template <class V>
  static JC_INLINE MaskOf<V> ordinary(V x, V y) {
    return is_moderate_norm(norm(Complex<V>{x, y})) | (abs(x) + abs(y) == 0);
  }

  template <class V>
  static JC_INLINE V evaluate(V x, V y) {
    return square_root(norm(Complex<V>{max(abs(x), abs(y)), min(abs(y), abs(x))}));
  }
};

// As `sin_cos`, but only the reduced angle and 1 - r^2 / 2 keep their rounding errors.
struct QuickCis {
  template <class V>
  static JC_INLINE MaskOf<V> ordinary(V angle) {
    return abs(angle) < kModerateAngle<V>;
  }

  template <class V>
  static JC_INLINE Complex<V> evaluate(V angle) {
    using T = typename V::Element;
    const V shifted_n = fma(angle, word<TwoOverPi, V>(), kIntegerShift<V>),
            n = shifted_n - kIntegerShift<V>;
    const V first = fnma(n, word<HalfPi, V>(), angle);  // exact
    const V r = fnma(n, word<HalfPi, V, 1>(), first), r2 = r * r, r3 = r2 * r, half_r = r * 0.5;
    const V lo = fnma(n, word<HalfPi, V, 2>(), fnma(n, word<HalfPi, V, 1>(), first - r));

    const V top = fnma(half_r, r, 1), lost = fnma(half_r, r, V(1) - top);
    const V cos = top + fnma(r, fma(r3, polynomial<VersineFit<T>, 1>(r2), lo), lost);
    const V sin = r + fma(r3, polynomial<SineFit<T>, 1>(r2), lo * top);
    const MaskOf<V> odd = fraction_bit(shifted_n, 0), second_half = fraction_bit(shifted_n, 1);
    return {negate_if(odd ^ second_half, select(odd, sin, cos)),
            negate_if(second_half, select(odd, cos, sin))};
  }
};

struct QuickExp {
  template <class V>
  static JC_INLINE MaskOf<V> ordinary(V x, V y) {
    return QuickCis::ordinary(y) & (x < 0.69 * V::kBias);
  }

  template <class V>
  static JC_INLINE Complex<V> evaluate(V given_x, V y) {
    // At this x the power of two has no bits set, so whatever would underflow becomes 0.
    const V x = max(given_x, -0.6931471805599453 * V::kBias), k = round(x * word<Log2E, V>());
    const V r = fnma(k, word<Ln2, V, 1>(), fnma(k, word<Ln2, V>(), x));
    const V tail = fma(polynomial<Expm1Fit<typename V::Element>, 2>(r), r, 0.5);
    const V excess = fma(r * r, tail, r);
    const Complex<V> w = QuickCis::evaluate(y);
    return Complex<V>{fma(w.re, excess, w.re), fma(w.im, excess, w.im)} * power_of_two(k);
  }
};

// Beside the unit circle the angle is the larger part, so the real part may lose digits there.
struct QuickLog {
  template <class V>
  static JC_INLINE MaskOf<V> ordinary(V x, V y) {
    return is_moderate_norm(norm(Complex<V>{x, y}));
  }

  template <class V>
  static JC_INLINE Complex<V> evaluate(V x, V y) {
    const V large = max(abs(x), abs(y)), small = min(abs(x), abs(y));
    const V hi = norm(Complex<V>{x, y}), lo = fma(small, small, fma(large, large, -hi));
    return {rounded(half_log(reduce_log(V(0), Dw<V>{hi, lo}))),
            times_sign(rounded(upper_angle(abs(y), x)), y)};
  }
};

// a + ib times the reciprocal of c + id: one division, where Smith's method takes three. The
// reciprocal is corrected by how far its product with c + id is from 1.
struct QuickDivide {
  template <class V>
  static JC_INLINE MaskOf<V> ordinary(V a, V b, V c, V d) {
    return is_moderate_norm(fma(a + b, 0, norm(Complex<V>{c, d})));  // NaN unless a + ib is finite
  }

  template <class V>
  static JC_INLINE Complex<V> evaluate(V a, V b, V c, V d) {
    const Complex<V> rough = Complex<V>{c, d} * divided(V(1), norm(Complex<V>{c, d}));
    const V gap = fnma(d, rough.im, fnma(c, rough.re, 1));
    const V p = fma(rough.re, gap, rough.re), s = fma(rough.im, gap, rough.im);
    return {fma(a, p, b * s), fnma(a, s, b * p)};
  }
};

}  // namespace jaxcomplex::JC_TARGET
