// Between a complex number and its parts, modulus and phase. None of these is holomorphic.
#pragma once

#include "xla_kernels/math/balanced.h"
#include "xla_kernels/math/complex/exponentials.h"
#include "xla_kernels/math/complex/logarithms.h"

namespace jaxcomplex::JC_TARGET {

// Exact, and ordinary everywhere: it does no arithmetic.
// Bits of complex: 9f9fa884fa5048a8 8f84a57ceca95ee7
struct FromParts : Op {
  using OperandKinds = Kinds<kReal, kReal>;
  static constexpr int kSlopes = 0;

  template <class V>
  static JC_INLINE MaskOf<V> ordinary(V, V) {
    return !MaskOf<V>{};
  }

  template <class V>
  static JC_INLINE Results<V, 1> evaluate(V re, V im) {
    return {{re, im}};
  }

  template <class V>
  static JC_INLINE Special<V> special(V, V) {
    return undefined_where(MaskOf<V>{});
  }
};

// The slope is the derivative by the radius. That by the angle is i times the value.
//
// Budget: one standard function, and 0.5 for the last rounding.
// Ordinary: the radius times the sine is a product of two magnitudes.
// Worst of polar in complex64: 0.76 at 8.799175e-39, 0.77994615
// Worst of polar in complex128: 0.75 at 2.6178155957063634e-308, 0.7579298364989491
// Bits of polar: bf38921bc299e707 78a8cfbc833db1cd
struct Polar : Op {
  using OperandKinds = Kinds<kReal, kReal>;

  template <class V>
  static JC_INLINE MaskOf<V> ordinary(V radius, V angle) {
    return moderate<2>(abs(radius)) & ordinary_angle(abs(angle));
  }

  template <class V>
  static JC_INLINE Complex<Dw<V>> prepared(V angle) {
    const SinCos<V> y = sin_cos(reduce_angle(abs(angle)));
    return {y.cos, times_sign(y.sin, angle)};
  }

  template <class V>
  static JC_INLINE Results<V, 2> finished(V radius, const Complex<Dw<V>>& turn) {
    // A low word that is zero becomes -0, which leaves the sign of a zero product alone.
    const auto times = [](Dw<V> a, V b)
                           JC_INLINE_LAMBDA { return fma(a.hi, b, -fnma(a.lo, b, 0)); };
    return {{times(turn.re, radius), times(turn.im, radius)},
            {rounded(turn.re), with_sign(rounded(turn.im), turn.im.hi)}};
  }

  template <class V>
  static JC_INLINE Results<V, 2> evaluate(V radius, V angle) {
    return finished(radius, prepared(angle));
  }

  template <class V, class Call>
  static JC_INLINE Results<V, 2> rescaled(V radius, V angle, Call op) {
    const auto s = ScaledInput<V>::lifted({0, angle});
    const V k = order(radius);
    const Results<V, 2> r = op(shifted(radius, -k), s.z.im);
    return {s.restored(r[0], 0, {-k, s.lift.im - k}), s.mirrored(r[1])};
  }

  // As CPython's cmath.rect.
  template <class V>
  static JC_INLINE Special<V> special(V radius, V angle) {
    return where(is_nan(radius), {kNaN, nan_unless(angle == 0, 0)}) |
           where((radius == 0) & !is_finite(angle), {0, 0}) |
           where(!is_finite(angle), {nan_unless(is_inf(radius), kInfinity), kNaN});
  }
};

// Budget: one standard function, and 0.5 for the last rounding.
// Ordinary: see ordinary_angle.
// Worst of cis in complex64: 0.56 at -0.79115814
// Worst of cis in complex128: 0.59 at -14889897030636.455
// Bits of cis: 9206c5c07e92fa8d b298726107ee57e5
struct Cis : Op {
  using OperandKinds = Kinds<kReal>;
  static constexpr int kSlopes = 0;  // the slope is i times the value

  template <class V>
  static JC_INLINE MaskOf<V> ordinary(V angle) {
    return ordinary_angle(abs(angle));
  }

  template <class V>
  static JC_INLINE Results<V, 1> evaluate(V angle) {
    return {mirrored_like(rounded(sin_cos(reduce_angle(abs(angle))).phasor()), angle)};
  }

  template <class V, class Call>
  static JC_INLINE Results<V, 1> rescaled(V angle, Call op) {
    const auto s = ScaledInput<V>::lifted({0, angle});
    return {s.mirrored(op(s.z.im)[0])};
  }

  template <class V>
  static JC_INLINE Special<V> special(V angle) {
    return undefined_where(!is_finite(angle));
  }
};

// z / |z| for an infinite z.
template <class V>
JC_INLINE Complex<V> direction_at_infinity(Complex<V> z) {
  const Complex<V> unit = heading(z);
  const V size = select(is_inf(z.re) & is_inf(z.im), V(0x1.6a09e667f3bcdp-1), V(1));
  return declined_where(has_nan(z), Complex<V>{unit.re * size, unit.im * size});
}

// 1 / z, and 0 at 0.
template <class V>
JC_INLINE Complex<Dw<V>> reciprocal_or_zero(Complex<V> z) {
  return select(is_zero(z), Complex<Dw<V>>{{0, 0}, {0, 0}}, dw_reciprocal(z));
}

// The slope s gives d|z| = Re(s dz).
//
// Budget: 0.05 for the rough root, and 0.5 for the last rounding.
// Ordinary: all but infinities.
// Worst of abs in complex64: 0.75 at -1.0347126e-38-4.668e-42j
// Worst of abs in complex128: 0.75 at 1.9960248644488714e-308-6.01193837e-315j
// Bits of abs: 910e8a70eb46ea6d 9177e4e6b2220b7d
struct Abs : Even {
  using ValueKinds = Kinds<kReal>;

  template <class V>
  static JC_INLINE MaskOf<V> ordinary(Complex<V> z) {
    return !has_inf(z);
  }

  template <class V>
  static JC_INLINE Results<V, 2> evaluate(Complex<V> z) {
    const Balanced<V> b(z);
    const Divisor<V> modulus = rough_root(b.norm());
    const Dw<V> factor = reciprocal(modulus);
    return {{rounded(modulus.value) * power_of_two(-b.k), 0},
            {rounded_product(factor, b.z.re), -rounded_product(factor, b.z.im)}};
  }

  template <class V>
  static JC_INLINE Special<V> special(Complex<V> z) {
    return where(has_inf(z), {kInfinity, 0}, conj(direction_at_infinity(z)));
  }
};

// Budget: 0.5, and 0.25 for rounding the smaller square first, since it is at most half the sum.
// Ordinary: all but infinities, which outweigh a NaN. The sum overflows only if the result does.
// Worst of abs2 in complex64: 0.75 at -0.76762384+1j
// Worst of abs2 in complex128: 0.75 at 1-0.7941323053286464j
// Bits of abs2: 8f4515d605fefdc9 1fb45609fe255035
struct Abs2 : Even {
  static constexpr int kSlopes = 0;
  using ValueKinds = Kinds<kReal>;

  template <class V>
  static JC_INLINE MaskOf<V> ordinary(Complex<V> z) {
    return !has_inf(z);
  }

  template <class V>
  static JC_INLINE Results<V, 1> evaluate(Complex<V> z) {
    // A tiny z is scaled up, so that its squares are not rounded as subnormals before their sum is.
    // A negligible square is left out, since it could be a slow subnormal.
    constexpr int kUp = V::kBias / 2 + kPrecision<V>;
    const V large = max(z.re, z.im), small = min(z.im, z.re);  // one of them keeps a NaN
    const MaskOf<V> tiny = large < kTwoTo<-kRange<V, 2> + kSlightSquare<V>>;
    const V counted = select(small * kTwoTo<kSlightSquare<V>> < large, V(0), small);
    if (!any(tiny)) return {{fma(large, large, counted * counted), 0}};
    const V up = select(tiny, V(kTwoTo<kUp>), V(1));
    const V a = large * up, b = counted * up;
    return {{scale(fma(a, a, b * b), select(tiny, V(-2 * kUp), V(0))), 0}};
  }

  template <class V>
  static JC_INLINE Special<V> special(Complex<V> z) {
    return where(has_inf(z), {kInfinity, 0});
  }
};

// The slope s gives d angle(z) = Im(s dz).
//
// Budget: the standard atan2, and 0.5 for the last rounding.
// Ordinary: y / |z|^2 is a product of three magnitudes.
// Worst of angle in complex64: 0.74 at 1.4528435e+38+1.2105266j
// Worst of angle in complex128: 0.75 at 3.9218702265372446e+307+0.820417650423038j
// Bits of angle: 99d30dbe4c2c444d 676a59d96a50d264
struct Phase : Mirrored {
  using ValueKinds = Kinds<kReal>;

  template <class V>
  static JC_INLINE MaskOf<V> ordinary(Complex<V> z) {
    return moderate<3>(z);
  }

  template <class V>
  static JC_INLINE Results<V, 2> evaluate(Complex<V> z) {
    return {{rounded(upper_angle(z)), 0}, rounded(reciprocal_or_zero(z))};
  }

  template <class F, class R, class X>
  static JC_INLINE R unfold(const R& r, const X& x) {
    return {{times_sign(r[0].re, x[0].im), 0}, mirrored_like(r[1], x[0].im)};
  }

  template <class V, class Call>
  static JC_INLINE Results<V, 2> rescaled(Complex<V> z, Call op) {
    const auto s = ScaledInput<V>::near_one(z);
    const Results<V, 2> r = op(s.z);
    return {{restored_angle(r[0].re, z.re, s), 0}, s.odd(r[1], -1)};
  }

  template <class V>
  static JC_INLINE Special<V> special(Complex<V> z) {
    return undefined_where(has_nan(z));
  }
};

// The slopes are the derivatives by x and by y, i sign(z) Im(1/z) and i sign(z) Re(1/z). The two
// Wirtinger terms that they amount to would cancel near the axes.
//
// Budget: 0.1 for the rough root and its inverse, and 0.5 for the last rounding.
// Ordinary: all but infinities.
// Worst of sign in complex64: 0.75 at -1.9771474e-38+1.8796023j
// Worst of sign in complex128: 0.75 at 0.9860756346175688-4.4792647525842986e+307j
// Bits of sign: 80881beba7d6888b f0166f782b4791c1
struct Sign : Odd {
  static constexpr int kSlopes = 2;

  template <class V>
  static JC_INLINE MaskOf<V> ordinary(Complex<V> z) {
    return !has_inf(z);
  }

  // The slopes are (y^2, -xy) and (-xy, x^2), over |z|^3. The factor is scaled up, or the low word
  // of the smaller part would underflow.
  template <class V>
  static JC_INLINE Results<V, 3> evaluate(Complex<V> z) {
    constexpr double kLift = kTwoTo<kLevel<V>>;
    const Balanced<V> b(z);
    const Dw<V> factor = reciprocal(rough_root(b.norm()));
    const Dw<V> lifted = times_power_of_two(factor, V(kLift));
    const Dw<V> x = lifted * b.z.re, y = lifted * b.z.im;
    const V k = b.k - 2 * kLevel<V>, mixed = -scale(rounded_product(x * y, factor), k);
    return {{rounded_product(lifted, b.z.re) * (1 / kLift),
             rounded_product(lifted, b.z.im) * (1 / kLift)},
            {scale(rounded_product(square(y), factor), k), mixed},
            {mixed, scale(rounded_product(square(x), factor), k)}};
  }

  template <class F, class R, class X>
  static JC_INLINE R unfold(const R& r, const X& x) {
    return {odd_like(r[0], x[0]), even_like(r[1], x[0]), swapped(even_like(swapped(r[2]), x[0]))};
  }

  template <class V>
  static JC_INLINE Special<V> special(Complex<V> z) {
    const Complex<V> flat = declined_where(has_nan(z), Complex<V>{0, 0});
    return where(has_inf(z), direction_at_infinity(z), flat, flat);
  }
};

}  // namespace jaxcomplex::JC_TARGET
