// The six inverse functions, on two cores.
//
// In the first quadrant let asin z = a + ib and sqrt(1 - z^2) = cos(a + ib) = p - iq. Expanding the
// sine and cosine gives x = sin a cosh b, y = cos a sinh b, p = cos a cosh b, q = sin a sinh b, so
//
//   a = atan2(x, p),   exp(2b) - 1 = 2 (y (y + p) + q (q + x)),   asin' z = (p + iq) / |1 - z^2|.
//
// Every term is positive, so one formula serves the whole quadrant, cut included, and one complex
// root yields both value and slope. Only 1 - z^2 cancels, and that is formed from exact squares.
//
//   atanh z = log1p(4x / ((1 - x)^2 + y^2)) / 4 + i atan2(2y, 1 - x^2 - y^2) / 2
//
// is Kahan's form ("Branch cuts for complex elementary functions", 1987).
#pragma once

#include "xla_kernels/math/complex/roots.h"
#include "xla_kernels/math/real/atan2.h"
#include "xla_kernels/math/real/log.h"

namespace jaxcomplex::JC_TARGET {

// The formulas divide by |1 - z^2|^2, which is zero at +-1. Far out it is a product of four large
// magnitudes, and beside +-1 of two small ones.
template <class V>
JC_INLINE MaskOf<V> moderate_and_not_one(Complex<V> z) {
  const V x = abs(z.re), y = abs(z.im);
  return not_tiny<2>(x) & not_tiny<2>(y) & (x + y < kTwoTo<kRange<V, 4> + 1>)&(abs(x - 1) + y > 0);
}

// The scaled input for all six. A tiny y is lifted only as far as stays slight beside the distance
// from x to the branch point.
template <class V>
struct BesideBranchPoints {
  V gap;  // |x| - 1
  ScaledInput<V> s;

  // A huge z is brought down to order `far`.
  JC_INLINE BesideBranchPoints(Complex<V> z, double far)
      : gap(abs(z.re) - 1),
        s(z, select(order(z) < kRange<V, 4>, V(0), far - order(z)), {-kSlight<V>, floor_of(z.im)}) {
  }

  // At a branch point the lift is even, so that its root is exact.
  JC_INLINE V floor_of(V y) const {
    const V evenly = fma(round((-kSlight<V> - 1 - order(y)) * 0.5), 2, order(y));
    return select(gap == 0, evenly, min(order(gap), 0) - kSlight<V>);
  }
  // y's lift where x is between the branch points, at one, or beyond them.
  JC_INLINE V lift_inside() const { return select(gap < 0, s.lift.im, V(0)); }
  JC_INLINE V lift_at_branch() const { return select(gap == 0, s.lift.im, V(0)); }
  JC_INLINE V lift_outside() const { return select(gap > 0, s.lift.im, V(0)); }

  // These are for asin and acos, which near a branch point go as the root of y.
  JC_INLINE V imaginary_part(V b) const {
    const V near = scale_far(b, fma(lift_at_branch(), -0.5, -lift_inside()));
    return plus_steps(near, -s.common, constant<Ln2, Dw<V>>());
  }
  JC_INLINE Complex<V> slope(Complex<V> w) const {
    const V root = lift_at_branch() * 0.5;
    return s.restored(w, -1, {lift_outside() - root, s.lift.re + lift_inside() - root});
  }
};

// quarters pi/2 - |amount| for a tiny amount, with the sign of `angle`.
template <class V>
JC_INLINE V short_of(double quarters, V amount, V angle) {
  const Dw<V> whole = times_power_of_two(constant<HalfPi, Dw<V>>(), V(quarters));
  return times_sign(whole.hi + (whole.lo - abs(amount)), angle);
}

template <class V>
struct ArcsineCore {
  Dw<V> p;
  V b;
  Complex<V> slope;
};

template <class V>
JC_SHARED_WHEN_COLD ArcsineCore<V> arcsine_core(V x, V y) {
  // Re(1 - z^2) = (1 + y^2) - x^2. Its low words are small beside |1 - z^2|, even at +-1.
  const Dw<V> xx = square(x), yy = square(y);
  const Dw<V> plus = plus_low(ordered_sum(max(yy.hi, 1), min(yy.hi, 1)), yy.lo);
  const MaskOf<V> left = xx.hi > plus.hi;
  const Dw<V> size = plus_low(ordered_difference(max(plus.hi, xx.hi), min(plus.hi, xx.hi)),
                              negate_if(left, plus.lo - xx.lo));
  const SquareRoot<V> w = square_root(size, product(x, y), rounded(size), left);
  const auto [p, q] = w.root();
  // Ordered: p >= y and x >= q, since cosh b >= sinh b.
  const Dw<V> growth = twice(ordered_sum(p, y) * y + ordered_sum(x, q) * q);
  return {p, rounded(half_log(reduce_log(V(1), growth))), w.over_modulus()};
}

// Budget: 0.25 in square_root, where its parts are about equal. Each part then has one standard
// function, and 0.5 for the last rounding.
// Ordinary: see moderate_and_not_one.
// Worst of asin in complex64: 0.78 at 2.2503389e+13+2.004457j
// Worst of asin in complex128: 0.75 at 0.9860756346175688-4.4792647525842986e+307j
// Bits of asin: 912e838399409ffa e789dc1af092fc6a
struct Asin : Odd {
  template <class V>
  static JC_INLINE MaskOf<V> ordinary(Complex<V> z) {
    return moderate_and_not_one(z);
  }

  template <class V>
  static JC_INLINE Results<V, 2> evaluate(Complex<V> z) {
    const ArcsineCore<V> core = arcsine_core(z.re, z.im);
    const V a = rounded(upper_angle(Dw<V>{z.re, 0}, core.p, MaskOf<V>{}));
    return {{a, core.b}, core.slope};
  }

  template <class V, class Call>
  static JC_INLINE Results<V, 2> rescaled(Complex<V> z, Call op) {
    const BesideBranchPoints<V> near(z, kSlightSquare<V>);
    const Results<V, 2> r = op(near.s.z);
    const V a = scale_far(r[0].re, -near.s.lift.re), b = near.imaginary_part(r[0].im);
    return {{select(near.lift_at_branch() > 0, short_of(1, b, a), a), b}, near.slope(r[1])};
  }

  template <class V>
  static JC_INLINE Special<V> special(Complex<V> z) {
    return where(equals(z, 1), {kHalfPi, 0}, {kInfinity, 0}) |
           where(has_nan(z), {nan_unless(z.re == 0, 0), nan_unless(has_inf(z), kInfinity)});
  }
};

// atan2(p, x) - ib, with no subtraction from pi/2. It has Asin's budget and range.
// Worst of acos in complex64: 0.78 at 2.2503389e+13+2.004457j
// Worst of acos in complex128: 0.75 at 3.9218702265372446e+307+0.820417650423038j
// Bits of acos: ddb0a0cc1742e802 28a26406cfe2f816
struct Acos : Mirrored {
  template <class V>
  static JC_INLINE MaskOf<V> ordinary(Complex<V> z) {
    return moderate_and_not_one(z);
  }

  template <class V>
  static JC_INLINE Results<V, 2> evaluate(Complex<V> z) {
    const ArcsineCore<V> core = arcsine_core(abs(z.re), z.im);
    const V angle = rounded(upper_angle(core.p, Dw<V>{abs(z.re), 0}, sign_bit(z.re)));
    return {{angle, -core.b}, -mirrored_like(core.slope, z.re)};
  }

  template <class V, class Call>
  static JC_INLINE Results<V, 2> rescaled(Complex<V> z, Call op) {
    const BesideBranchPoints<V> near(z, kSlightSquare<V>);
    const Results<V, 2> r = op(near.s.z);
    const V angle = r[0].re, b = near.imaginary_part(r[0].im);
    const V right = scale_far(angle, fma(near.lift_at_branch(), -0.5, -near.lift_outside()));
    const V left = select(near.lift_at_branch() > 0, short_of(2, b, angle), angle);
    return {{select(z.re > 0, right, left), b}, near.slope(r[1])};
  }

  template <class V>
  static JC_INLINE Special<V> special(Complex<V> z) {
    return where((abs(z.re) == 1) & (z.im == 0), {select(z.re > 0, V(0), V(2 * kHalfPi)), -0.0},
                 {-kInfinity, 0}) |
           where(has_nan(z), {nan_unless(z.re == 0, kHalfPi), nan_unless(has_inf(z), -kInfinity)});
  }
};

// i acos z in the upper half-plane, with that budget and range.
// Worst of acosh in complex64: 0.78 at 2.2503389e+13+2.004457j
// Worst of acosh in complex128: 0.75 at 3.9218702265372446e+307+0.820417650423038j
// Bits of acosh: 2c2454b357d1f222 ceddea8508a0ed06
struct Acosh : Acos {
  template <class F, class R, class X>
  static JC_INLINE R unfold(const R& r, const X& x) {
    return Acos::unfold<F>(R{swapped(conj(r[0])), swapped(conj(r[1]))}, x);
  }

  // Undoing the scaling keeps each part's sign, so Acos's code serves with the parts exchanged.
  template <class V, class Call>
  static JC_INLINE Results<V, 2> rescaled(Complex<V> z, Call op) {
    const auto exchanged = [](const Results<V, 2>& r) JC_INLINE_LAMBDA {
      return Results<V, 2>{swapped(r[0]), swapped(r[1])};
    };
    return exchanged(
        Acos::rescaled(z, [&](Complex<V> w) JC_INLINE_LAMBDA { return exchanged(op(w)); }));
  }
};

// Budget: 0.03 for the rough quotient. Each part then has one standard function, and 0.5 for the
// last rounding.
// Ordinary: see moderate_and_not_one.
// Worst of atanh in complex64: 0.78 at -1+5.9371106e-25j
// Worst of atanh in complex128: 0.76 at -6.471957401554508e+307-2.7194732499637135e+307j
// Bits of atanh: 9bdf0caaa4295244 3324de0f8677ed38
struct Atanh : Odd {
  template <class V>
  static JC_INLINE MaskOf<V> ordinary(Complex<V> z) {
    return moderate_and_not_one(z);
  }

  template <class V>
  static JC_SHARED_WHEN_COLD Results<V, 2> evaluate(Complex<V> z) {
    const V x = z.re, y = z.im;
    const Dw<V> gap = exact_sum(V(1), -x), squares = sum_of_squares(abs(gap.hi), y);
    const Dw<V> distance{squares.hi, fma(gap.hi + gap.hi, gap.lo, squares.lo)};  // |1 - z|^2
    const Dw<V> growth = quotient(x * 4, rough_divisor(distance));
    // Half of 1 - |z|^2. It cancels, but its terms are no larger than |1 - z^2|.
    const Dw<V> inside = gap - half(distance);
    const V re = rounded(half_log(reduce_log(V(1), growth)));
    const V im = rounded(upper_angle(Dw<V>{y, 0}, inside));
    // conj(1 - z^2) / 2.
    const Complex<Dw<V>> below{normalised(inside + square(y)), product(x, y)};
    const Dw<V> factor = reciprocal(rough_divisor(sum_of_squares(abs(below.re), below.im)));
    return {{re * 0.5, im * 0.5},
            {rounded_product(below.re, factor) * 0.5, rounded_product(below.im, factor) * 0.5}};
  }

  // Far out it is 1/z + i pi/2, and at a branch point its real part goes as -log(y) / 2.
  template <class V, class Call>
  static JC_INLINE Results<V, 2> rescaled(Complex<V> z, Call op) {
    const BesideBranchPoints<V> near(z, kSlight<V>);
    const ScaledInput<V>& s = near.s;
    const Results<V, 2> r = op(s.z);
    const V re =
        plus_steps(s.odd(r[0], -1).re, near.lift_at_branch(), half(constant<Ln2, Dw<V>>()));
    const V gain = s.lift.re + negate_if(near.gap == 0, s.lift.im);
    return {{re, scale_far(r[0].im, -near.lift_inside())}, s.restored(r[1], -2, {0, gain})};
  }

  template <class V>
  static JC_INLINE Special<V> special(Complex<V> z) {
    return where(equals(z, 1), {kInfinity, 0}, {kInfinity, 0}) |
           where(has_nan(z),
                 {nan_unless(has_inf(z) | (z.re == 0), 0), nan_unless(is_inf(z.im), kHalfPi)});
  }
};

// -i asin(iz), with Asin's budget and range.
// Worst of asinh in complex64: 0.78 at 2.2503389e+13+2.004457j
// Worst of asinh in complex128: 0.75 at 1.45640341505824e-310+0.9999767190658555j
// Bits of asinh: 3d1bf454a8156be3 aed20ded8f5e7f13
using Asinh = Rotated<Asin>;

// -i atanh(iz), with Atanh's budget and range.
// Worst of atan in complex64: 0.77 at 9.354404e-24-1j
// Worst of atan in complex128: 0.76 at -2.380585376364096e+307+3.609394426354274e+307j
// Bits of atan: 9e16bf4658a1c232 fc2a33af0af83253
using Atan = Rotated<Atanh>;

}  // namespace jaxcomplex::JC_TARGET
