// reciprocal and divide.
#pragma once

#include "xla_kernels/math/balanced.h"
#include "xla_kernels/math/symmetry.h"

namespace jaxcomplex::JC_TARGET {

// conj(z) / |z|^2.
//
// Budget: the factor is good to some u^2, so only the last rounding counts: 0.5.
// Ordinary: all but infinities.
// Worst of reciprocal in complex64: 0.75 at 4.6005124e+37+1.4533912e+38j
// Worst of reciprocal in complex128: 0.75 at -1.0104769078004725e-98-8.283965098056303e+307j
// Bits of reciprocal: ff0421d7b097729e 262930d0ca0bd621
struct Reciprocal : Odd {
  template <class V>
  static JC_INLINE MaskOf<V> ordinary(Complex<V> z) {
    return !has_inf(z);
  }

  // The factor is scaled up to about 1, or the low word of its product with the smaller part would
  // underflow.
  template <class V>
  static JC_INLINE Results<V, 2> evaluate(Complex<V> z) {
    const Balanced<V> b(z);
    const Dw<V> factor = reciprocal(b.norm());
    const Dw<V> lifted = times_power_of_two(factor, V(kTwoTo<2 * kLevel<V>>));
    const V k = b.k - 2 * kLevel<V>;
    const Complex<V> value{select(is_zero(z), V(kInfinity), rounded_product(lifted, b.z.re)),
                           -rounded_product(lifted, b.z.im)};
    const Dw<V> re = negate_if(z.re > z.im, square(b.large) - square(b.small));
    const Dw<V> im = product(b.z.re + b.z.re, b.z.im);
    const Complex<V> slope{rounded_product(re * factor, lifted),
                           rounded_product(im * factor, lifted)};
    return {scale(value, k), scale_far(slope, k + b.k)};
  }

  template <class V>
  static JC_INLINE Special<V> special(Complex<V> z) {
    return where(has_inf(z), {0, -0.0}, {0, 0});
  }
};

// ab + cd, however far it cancels. Where the products' high words cancel, their low words are on
// one grid, and their sum is exact; next to a power of two it may err by u/5 of the result.
template <class V>
JC_INLINE Dw<V> dot(V a, V b, V c, V d) {
  return normalised(product(a, b) + product(c, d));
}

// z conj(w) / |w|^2.
//
// Budget: 0.2 in `dot`, and 0.5 for the last rounding.
// Ordinary: finite, w not zero, and no balanced part so small that a sum in `dot` could cancel into
// the subnormals.
// Worst of divide in complex64: 0.75 at 2.2977881e+30-0.28896916j, 7.3737116e+29-0.09273158j
// Worst of divide in complex128: 0.70 at 1.392443646958191e-99j, 8.103265529676931e+208j
// Bits of divide: 8ed878b661c61839 4bd539ffafac8d37
struct Divide : Op {
  using OperandKinds = Kinds<kComplex, kComplex>;
  static constexpr int kSlopes = 2;

  template <class V>
  static JC_INLINE MaskOf<V> ordinary(Complex<V> z, Complex<V> w) {
    return is_balanceable(z) & is_balanceable(w) & !is_zero(w);
  }
  template <class V>
  static JC_INLINE MaskOf<V> is_balanceable(Complex<V> z) {
    constexpr double kLeast = kTwoTo<2 * kPrecision<V> - V::kBias - 8>;
    const V small = min(abs(z.im), abs(z.re));
    return !(has_inf(z) | ((small > 0) & (small * power_of_two(Balanced<V>(z).k) < kLeast)));
  }

  template <class V>
  struct Denominator {
    Balanced<V> below;
    Dw<V> factor;  // one over its squared modulus
  };

  template <class V>
  static JC_INLINE Denominator<V> prepared(Complex<V> w) {
    const Balanced<V> below(w);
    return {below, reciprocal(below.norm())};
  }

  template <class V>
  static JC_INLINE Results<V, 3> evaluate(Complex<V> z, Complex<V> w) {
    return finished(z, prepared(w));
  }

  // The factor is scaled up, or the low word of a small part of the quotient would underflow.
  template <class V>
  static JC_INLINE Results<V, 3> finished(Complex<V> given_z, const Denominator<V>& denominator) {
    constexpr int kLift = kLevel<V> + 16;
    const auto& [below, factor] = denominator;
    const Balanced<V> above(given_z);
    const Complex<V> z = above.z, w = below.z;
    const Dw<V> lifted = times_power_of_two(factor, V(kTwoTo<kLift>));
    const Complex<Dw<V>> top{dot(z.re, w.re, z.im, w.im), dot(z.im, w.re, -z.re, w.im)};
    // The low words would turn -0 into +0.
    const Complex<V> value{
        select(top.re.hi == 0, z.re * w.re + z.im * w.im, rounded_product(top.re, lifted)),
        select(top.im.hi == 0, z.im * w.re - z.re * w.im, rounded_product(top.im, lifted))};
    const Complex<Dw<V>> over_w{factor * w.re, -(factor * w.im)};
    const V k = below.k - above.k - kLift;
    return {is_one_factor(k) ? value * power_of_two(k) : scale_far(value, k),
            scale(rounded(over_w), below.k),
            scale_far(-rounded(inline_product(top * lifted, over_w)), k + below.k)};
  }

  // An infinite z gives its heading's results times infinity, if no part of those is 0. So w must
  // be off the axes and diagonals, and nothing may underflow.
  template <class V, class Call>
  static JC_INLINE Results<V, 3> rescaled(Complex<V> z, Complex<V> w, Call op) {
    const V x = abs(w.re), y = abs(w.im);
    const MaskOf<V> takes = has_inf(z) & moderate<4>(w) & !((min(x, y) == 0) | (x == y));
    const Results<V, 3> r = op(declined_where(!takes, heading(z)), w);
    return {r[0] * V(kInfinity), r[1], r[2] * V(kInfinity)};
  }

  // Annex G: an infinity stays one even beside a NaN, and only its direction counts.
  template <class V>
  static JC_INLINE Special<V> special(Complex<V> z, Complex<V> w) {
    const V pole = times_sign(V(kInfinity), w.re);
    const Special<V> poles = where(is_zero(w), {pole * z.re, pole * z.im});
    const Special<V> undefined = undefined_where(has_nan(z) | !is_finite(w));
    if (!any(has_inf(z) | has_inf(w))) return poles | undefined;
    // Halved, so that the sums cannot overflow.
    const Complex<V> half_z{z.re * 0.5, z.im * 0.5};
    return poles |
           where(has_inf(z) & has_nan(z) & is_finite(w),
                 sized_direction(heading(z), w, kInfinity)) |
           where(has_inf(w) & is_finite(z), sized_direction(half_z, heading(w), 0), {0, 0},
                 {0, 0}) |
           undefined;
  }

  template <class V>
  static JC_INLINE Complex<V> sized_direction(Complex<V> z, Complex<V> w, double size) {
    return {(z.re * w.re + z.im * w.im) * size, (z.im * w.re - z.re * w.im) * size};
  }
};

}  // namespace jaxcomplex::JC_TARGET
