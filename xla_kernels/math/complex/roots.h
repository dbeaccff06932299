// sqrt and rsqrt.
#pragma once

#include "xla_kernels/math/arithmetic/polynomial.h"
#include "xla_kernels/math/symmetry.h"

namespace jaxcomplex::JC_TARGET {

// The parts of a root in the first quadrant, as rough double words (quotients.h).
template <class V>
struct SquareRoot {
  Dw<V> large, small;
  V inverse_norm;  // rough
  MaskOf<V> left;  // where the imaginary part is the larger

  template <class A>
  JC_INLINE Complex<A> placed(A larger, A smaller) const {
    return {select(left, smaller, larger), select(left, larger, smaller)};
  }
  JC_INLINE Complex<Dw<V>> root() const { return placed(large, small); }
  JC_INLINE Complex<V> rounded_root() const { return placed(rounded(large), rounded(small)); }

  // 1 / |root|^2.
  JC_INLINE Dw<V> factor() const {
    return reciprocal(Divisor<V>{sum_of_squares(large, small), inverse_norm});
  }
  // conj(1 / root), each part rounded once.
  JC_INLINE Complex<V> over_modulus() const {
    return placed(rounded_product(large, factor()), rounded_product(small, factor()));
  }
};

// The root of (left ? -x : x) + 2i half_y, for x, half_y >= 0. Its larger part is
// sqrt((|z| + x) / 2), which never cancels, and the other is half_y over that. Both are found
// roughly, and then take one step of Newton's method for the complex root.
//
// The step's residual rounds the smaller part's square, which costs each part up to u/4.
template <class A, class V>
JC_INLINE SquareRoot<V> square_root(A x, A half_y, V whole_x, MaskOf<V> left) {
  const V half_x = whole_x * 0.5, y = top_word(half_y), norm = fma(y, y, half_x * half_x);
  const V over_half_modulus = rough_rsqrt(norm), mean = fma(norm, over_half_modulus, half_x);
  const V over_large = rough_rsqrt(mean), large = mean * over_large, small = y * over_large;

  const V re = with_low(fma(small, small, fnma(large, large, top_word(x))), x) * 0.5;
  const V im = with_low(fnma(large, small, y), half_y);
  const V inverse_norm = over_half_modulus * 0.5;
  return {{large, fma(large, re, small * im) * inverse_norm},
          {small, fnma(small, re, large * im) * inverse_norm},
          inverse_norm,
          left};
}

template <class V>
JC_SHARED_WHEN_COLD SquareRoot<V> square_root(Complex<V> z) {
  return square_root(abs(z.re), z.im * 0.5, abs(z.re), z.re < 0);
}

// For z to the power `degree`, which is 1/2 or -1/2.
template <class V, class Call>
JC_INLINE Results<V, 2> rescaled_root(Complex<V> z, double degree, Call op) {
  const auto s = ScaledInput<V>::scaled(z, round(order(z) * 0.5) * -2);
  const Results<V, 2> r = op(s.z);
  // Beside the cut it is the real part that is proportional to y, and so has gained its lift.
  const Complex<V> gain = select(z.re < 0, Complex<V>{s.lift.im, 0}, Complex<V>{0, s.lift.im});
  return {s.restored(r[0], degree, gain), s.restored(r[1], degree - 1, gain)};
}

// Budget: 0.25 in square_root, 0.05 for its rough steps, and 0.5 for the last rounding.
// Ordinary: the squares of both parts are exact, once the larger is scaled up or down to kTop.
// Worst of sqrt in complex64: 0.75 at -0.045135215+2.982285e-39j
// Worst of sqrt in complex128: 0.75 at -2.7342895487025416-4.321710539475992e-308j
// Bits of sqrt: c570a564d0a60ed8 b08ebe9c82067808
struct Sqrt : Mirrored {
  template <class V>
  static JC_INLINE MaskOf<V> ordinary(Complex<V> z) {
    const MaskOf<V> as_it_is = moderate<2>(z);
    if (all(as_it_is)) return as_it_is;
    const V large = abs(z.re) + z.im, small = min(abs(z.re), z.im);
    const MaskOf<V> is_level =
        zero_or_above(small * kTwoTo<kTop<V>>, large * kTwoTo<2 - kRange<V, 2>>);
    return as_it_is |
           (is_level & zero_or_above(large, kTwoTo<4 - V::kBias>) & (large < kTwoTo<V::kBias - 2>));
  }

  template <class V>
  static constexpr int kTop = kRange<V, 2> - 3;

  // The formula is so short that the passes of rescaling.h would take three times as long.
  template <class V>
  static JC_INLINE Results<V, 2> evaluate(Complex<V> z) {
    if constexpr (kIsUnbounded<V>) {
      return unscaled(z);
    } else {
      const bool scales = !all(moderate<2>(z));
      V k = 0;
      if (scales) {
        k = round((kTop<V> - exponent(max(abs(z.re) + z.im, kTwoTo<4 - V::kBias>))) * 0.5);
        k = select(moderate<2>(z), V(0), k);  // or its bits would depend on its neighbours
        z = z * power_of_two(k) * power_of_two(k);
      }
      const Results<V, 2> r = unscaled(z);
      if (!scales) return r;
      return {r[0] * power_of_two(-k), r[1] * power_of_two(k)};
    }
  }

  template <class V>
  static JC_INLINE Results<V, 2> unscaled(Complex<V> z) {
    const SquareRoot<V> s = square_root(z);
    const Complex<V> ratio = s.over_modulus();
    // At zero the slope is a pole, not the 0 that the formula gives.
    return {s.rounded_root(), {select(is_zero(z), V(kInfinity), ratio.re * 0.5), ratio.im * -0.5}};
  }

  template <class V, class Call>
  static JC_INLINE Results<V, 2> rescaled(Complex<V> z, Call op) {
    return rescaled_root(z, 0.5, op);
  }

  template <class V>
  static JC_INLINE Special<V> special(Complex<V> z) {
    return where(is_inf(z.im), {kInfinity, kInfinity}, {0, -0.0}) |
           where(has_nan(z), {nan_unless(z.re == kInfinity, kInfinity),
                              nan_unless(z.re == -kInfinity, kInfinity)});
  }
};

// conj(sqrt z) / |z|.
//
// Budget: as for sqrt.
// Ordinary: the slope has 1 / z, and a part over |z|^2 is a product of three magnitudes.
// Worst of rsqrt in complex64: 0.77 at -41.36142-5.5078493e-36j
// Worst of rsqrt in complex128: 0.75 at -2.1578631549981892e-191+8.056416486921251e-118j
// Bits of rsqrt: f8d1216be8ef5d81 58e9e99a993a594b
struct Rsqrt : Mirrored {
  template <class V>
  static JC_INLINE MaskOf<V> ordinary(Complex<V> z) {
    return moderate<3>(z) & !is_zero(z);
  }

  template <class V>
  static JC_INLINE Results<V, 2> evaluate(Complex<V> z) {
    const SquareRoot<V> s = square_root(z);
    const Complex<V> ratio = rounded(inline_product(conj(s.root()) * s.factor(), dw_reciprocal(z)));
    return {conj(s.over_modulus()), {ratio.re * -0.5, ratio.im * -0.5}};
  }

  template <class V, class Call>
  static JC_INLINE Results<V, 2> rescaled(Complex<V> z, Call op) {
    return rescaled_root(z, -0.5, op);
  }

  template <class V>
  static JC_INLINE Special<V> special(Complex<V> z) {
    return where(has_inf(z), {0, -0.0}, {-0.0, 0}) | where(is_zero(z), {kInfinity, kNaN}) |
           undefined_where(has_nan(z));
  }
};

}  // namespace jaxcomplex::JC_TARGET
