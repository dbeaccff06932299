// exprel and sinc: quotients with a removable singularity at 0. Near it their slopes cancel, and
// Taylor series take over.
#pragma once

#include "xla_kernels/math/complex/exponentials.h"

namespace jaxcomplex::JC_TARGET {

using Quotient = Formula<0>;
using Series = Formula<1>;

template <class V>
JC_INLINE V series_within(double radius, Complex<V> z) {
  return select(norm(z) < radius * radius, V(1), V(0));
}

// Makes an infinite divisor finite. The exponential above it is clamped too, and their quotient
// must still overflow.
template <class V>
JC_INLINE V at_most_largest(V x) {
  if constexpr (kIsUnbounded<V>) x = min(x, kLargest);
  return x;
}

// Replaces a huge argument of exp by an ordinary one that overflows the result too. The infinities
// get the right signs only if the other coordinate is small.
template <class V>
JC_INLINE V overflowing(V exponent, V other) {
  constexpr double kHuge = kTwoTo<kRange<V, 3> - 1>;
  return select((abs(exponent) > kHuge) & (abs(other) < 256), times_sign(V(kHuge), exponent),
                exponent);
}

// Budget, in norm: 0.71 for rounding both parts, and expm1's high-accuracy functions. The series
// stops at u/16, and its plain roundings are damped by |z| < 1/8.
// Ordinary: as for exp, and a part over |z|^2 is a product of three magnitudes.
// Worst of exprel in complex64: 1.04 at -4.580033e+37-6.2496173e+37j
// Worst of exprel in complex128: 1.05 at -2.5232654381322916e+307+3.313711950128801e+307j
// Bits of exprel: a1c135b5cc81ba6c 35a1100fba29142c
struct Exprel : Mirrored {
  static constexpr int kFormulas = 2;

  template <class V>
  static JC_INLINE MaskOf<V> ordinary(Complex<V> z) {
    return ordinary_for_exp(z) & moderate<3>(z.im) & (abs(z.re) < kTwoTo<kRange<V, 3>>);
  }

  template <class V>
  static JC_INLINE V formula(Complex<V> z) {
    return series_within(0.125, z);
  }

  template <class V>
  static JC_INLINE Results<V, 2> evaluate(Series, Complex<V> z) {
    using T = typename V::Element;
    return {series<ExprelSeries<T>>(z), series<ExprelSlopeSeries<T>>(z)};
  }

  // The slope is (exp z - exprel z) / z.
  template <class V>
  static JC_INLINE Results<V, 2> evaluate(Quotient, Complex<V> z) {
    const Expm1Core<V> core(z);
    const Dw<V> fraction = core.x.fraction();
    const V k = core.early_k();
    const Complex<Dw<V>> exp = core.y.phasor() * scale(fraction, k);
    const Complex<Dw<V>> over_z = dw_reciprocal(Complex<V>{at_most_largest(z.re), z.im});
    const Complex<Dw<V>> value = inline_product(Complex<Dw<V>>{core.real_part(), exp.im}, over_z);
    return {scale(rounded(value), core.late_k()),
            scale(rounded(inline_product(exp - value, over_z)), core.late_k())};
  }

  // Far to the left it is -1/z.
  template <class V, class Call>
  static JC_INLINE Results<V, 2> rescaled(Complex<V> z, Call op) {
    const MaskOf<V> far_left = z.re < -kTwoTo<kRange<V, 3> - 1>;
    const ScaledInput<V> s(z, select(far_left, 12 - order(z.re), V(0)), {-kSlight<V>, -kSlight<V>});
    const V x = select(far_left, s.z.re, overflowing(scaled_input_for_exp(z).z.re, z.im));
    const Results<V, 2> r = op(declined_where(overflows_if_lifted(z.re), Complex<V>{x, s.z.im}));
    return {s.mirrored(r[0], -1), s.mirrored(r[1], -2)};
  }

  template <class V>
  static JC_INLINE Special<V> special(Complex<V> z) {
    const MaskOf<V> vanishes = (z.re == -kInfinity) | (is_finite(z.re) & is_inf(z.im));
    return where(vanishes, {0, 0}, {0, 0}) | Exp::special(z);
  }
};

// Budget, in norm: 0.71 for rounding both parts, and one standard function for each factor of the
// sine. The series stops at u/16, and its plain roundings are damped by |pi z|^2 / 6 < 0.11.
// Ordinary: a part over |z|^2 is a product of three magnitudes.
// Worst of sinc in complex64: 0.74 at -1.0800056e+12+7.905742e-27j
// Worst of sinc in complex128: 0.70 at 0.23665812296804412-2.89563253601293j
// Bits of sinc: 9784d642de919155 c4a70fdb7d1fe24c
struct Sinc : Even {
  static constexpr int kFormulas = 2;

  template <class V>
  static JC_INLINE MaskOf<V> ordinary(Complex<V> z) {
    return moderate<3>(z);
  }

  template <class V>
  static JC_INLINE V formula(Complex<V> z) {
    return series_within(0.25, z);
  }

  template <class V>
  static JC_INLINE Results<V, 2> evaluate(Series, Complex<V> z) {
    using Slope = SincSlopeSeries<typename V::Element>;
    constexpr double kHi = Slope::kHi[0], kLo = Slope::kLo[0];
    const Complex<V> z2{(z.re - z.im) * (z.re + z.im), (z.re + z.re) * z.im};
    const Complex<V> tail = series_tail<Slope>(z2);
    // Ordered: the tail is under a tenth of the first term.
    const Complex<Dw<V>> ratio{ordered_sum(Dw<V>{kHi, kLo}, tail.re), {tail.im, 0}};
    return {series<SincSeries<typename V::Element>>(z2), rounded(inline_product(ratio, z))};
  }

  // The slope is (cos(pi z) - sinc z) / z. x is reduced before it meets pi, and so exactly.
  template <class V>
  static JC_INLINE Results<V, 2> evaluate(Quotient, Complex<V> z) {
    const Dw<V> pi = twice(constant<HalfPi, Dw<V>>());
    const V n = round(z.re + z.re);
    const SinCos<V> x =
        sin_cos(Angle<V>{modulo_four(n) + kIntegerShift<V>, pi * fma(n, -0.5, z.re)});
    const Hyperbolic<V> y = hyperbolic(pi * z.im);
    const Complex<Dw<V>> sin{x.sin * y.cosh, x.cos * y.sinh},
        cos{x.cos * y.cosh, -(x.sin * y.sinh)};
    const Complex<Dw<V>> over_z = dw_reciprocal(Complex<V>{z.re, at_most_largest(z.im)});
    const Complex<Dw<V>> value = inline_product(sin, over_z) * constant<OneOverPi, Dw<V>>();
    return {scale(rounded(value), y.k - 1),
            scale(rounded(inline_product(cos - value, over_z)), y.k - 1)};
  }

  template <class V, class Call>
  static JC_INLINE Results<V, 2> rescaled(Complex<V> z, Call op) {
    const auto s = ScaledInput<V>::lifted(z);
    const Complex<V> scaled_input{s.z.re, overflowing(s.z.im, z.re)};
    const Results<V, 2> r =
        op(declined_where(overflows_if_lifted(abs(z.im) * 3.1416), scaled_input));
    // Beside a zero, the real part goes as y^2.
    const V gain = select((round(z.re) == z.re) & !(z.re == 0), s.lift.im * 2, V(0));
    return {s.restored(r[0], 0, {gain, s.lift.re + s.lift.im}), s.odd(r[1])};
  }

  template <class V>
  static JC_INLINE Special<V> special(Complex<V> z) {
    return where(is_inf(z.im) & !is_finite(z.re), {kInfinity, kNaN}) |
           where(has_nan(z), {kNaN, nan_unless((z.re == 0) | (z.im == 0), 0)});
  }
};

}  // namespace jaxcomplex::JC_TARGET
