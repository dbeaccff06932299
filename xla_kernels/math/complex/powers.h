// z^w: by repeated squaring for a small integer w, which is exact where the result can be, and
// otherwise as exp(w log z), with a logarithm accurate enough to be amplified a hundred times.
//
// The angle of z is kept as a whole number of eighth turns and a rest. Re w times those turns is
// reduced exactly, so on the axes and diagonals a part that should vanish does, even beside an
// infinite one, and next to them a small part keeps its digits.
#pragma once

#include "xla_kernels/math/balanced.h"
#include "xla_kernels/math/real/atan2.h"
#include "xla_kernels/math/real/exp.h"
#include "xla_kernels/math/real/log.h"
#include "xla_kernels/math/real/trig.h"
#include "xla_kernels/math/symmetry.h"

namespace jaxcomplex::JC_TARGET {

// log z = re + i (quarters pi/2 + rest), in the upper half-plane.
template <class V>
struct SplitLogarithm {
  Dw<V> re;
  V quarters;  // a multiple of 1/2
  Dw<V> rest;

  // Of 2^k z.
  static JC_SHARED_WHEN_COLD SplitLogarithm of(Complex<V> z, V k) {
    const LogArgument<V> norm = reduce_log(V(0), sum_of_squares(abs(z.re), z.im));
    const Dw<V> re = half_log<Accuracy::kHigh>(norm, fma(k, 2, exponent(norm.power)));
    const AnglePieces<V> a = angle_pieces<Accuracy::kHigh>(z.im, abs(z.re), sign_bit(z.re), 1);
    const Dw<V> turn = select(a.c == 0.5, constant<AtanHalf, Dw<V>>(), Dw<V>{0, 0});
    // Ordered: the turn is zero, or exceeds atan(1/4).
    return {normalised(re), negate_if(a.backwards, a.quarters + select(a.c == 1, V(0.5), V(0))),
            negate_if(a.backwards, ordered_sum(turn, a.rest))};
  }
  // Ordered: the turns are zero or at least pi/4, and the rest is under atan(3/4).
  JC_INLINE Dw<V> im() const { return ordered_sum(constant<HalfPi, Dw<V>>() * quarters, rest); }
};

template <class V>
JC_INLINE V modulo_eight(V x) {
  return fma(round(x * 0.125), -8, x);
}

// z^n over 2^k. It takes the binary digits of n from the top. k is 0, unless the power of a z near
// 1 could leave the range.
template <class V>
JC_SHARED_WHEN_COLD Complex<Dw<V>> by_squaring(Complex<V> z, V n, V& k) {
  k = 0;
  Complex<Dw<V>> base{{z.re, 0}, {z.im, 0}};
  if (any(n < 0)) base = select(n < 0, dw_reciprocal(z), base);
  Complex<Dw<V>> power = select(n == 0, Complex<Dw<V>>{{1, 0}, {0, 0}}, base);
  V digit = power_of_two(exponent(max(abs(n), 1))), rest = abs(n) - digit;
  for (MaskOf<V> going; any(going = digit > 1);) {
    digit = digit * 0.5;
    Complex<Dw<V>> next = square(power);
    const MaskOf<V> set = rest > digit - 0.25;
    if (any(set))
      next = select(set, inline_product(next, base), next), rest = select(set, rest - digit, rest);
    // Not normalising keeps the chain short. The low words stay below n u, so their squares are
    // too small to count.
    power = all(going) ? next : select(going, next, power);
    if constexpr (!kIsDouble<V>) {
      // With three squarings to go, 2^64 is the most that it has reached.
      if (const MaskOf<V> far = (digit == 8) & going & (abs(n) > V::kBias + 1); any(far)) {
        const V norm = max(abs(power.re.hi) + abs(power.im.hi), kTwoTo<1 - V::kBias>);
        const V size = select(far, exponent(norm), V(0));
        power = times_power_of_two(power, power_of_two(-size)), k = fma(size, 8, k);
      }
    }
  }
  return normalised(power);
}

template <class V, int... i>
struct Interleaved;  // only declared, since nvcc cannot compile it

// The loop needs every register, so interleaved chains would only spill. It takes them in turn.
template <class V, int... i>
JC_INLINE auto by_squaring(Complex<Interleaved<V, i...>> z, Interleaved<V, i...> n,
                           Interleaved<V, i...>& k) {
  Complex<Dw<Interleaved<V, i...>>> power;
  for (size_t j = 0; j < sizeof...(i); ++j) {
    const auto [re, im] = by_squaring(Complex<V>{z.re.part[j], z.im.part[j]}, n.part[j], k.part[j]);
    power.re.hi.part[j] = re.hi, power.re.lo.part[j] = re.lo;
    power.im.hi.part[j] = im.hi, power.im.lo.part[j] = im.lo;
  }
  return power;
}

template <class V>
JC_INLINE MaskOf<V> is_small_integer(Complex<V> w) {
  constexpr double kLargest = 1024;
  return (round(w.re) == w.re) & (w.im == 0) & (abs(w.re) < kLargest + 1);
}

// About log2 |z|, for a normal z: within a half, so that many squarings of z over its power of two
// stay in range.
template <class V>
JC_INLINE V nearest_order(Complex<V> z) {
  const V first = exponent(max(abs(z.re), abs(z.im))), down = power_of_two(-first);
  const V x = z.re * down, y = z.im * down;
  return first + select(fma(x, x, y * y) > 2, V(1), V(0));
}

// z^w and its derivatives by z and w, where Re w is p, in one word or two, and Im w is q. `residue`
// is p modulo 8.
template <class V, class P>
JC_INLINE Results<V, 3> raised(Complex<V> given_z, P p, V q, V residue) {
  // Zero is replaced by 1 until the end.
  const Complex<V> w{top_word(p), q};
  const MaskOf<V> zero = is_zero(given_z), integer = is_small_integer(w);
  const Complex<V> nonzero{select(zero, V(1), given_z.re), given_z.im};

  // The base is 2^size z.
  V size = 0;
  if constexpr (!kIsUnbounded<V>) size = nearest_order(nonzero);
  const Complex<V> z{nonzero.re * power_of_two(-size), nonzero.im * power_of_two(-size)};

  // Its power is 2^k fraction.
  V k = size * w.re;
  Complex<Dw<V>> fraction{{0, 0}, {0, 0}};
  SplitLogarithm<V> log{{0, 0}, 0, {0, 0}};
  if (!all(integer)) {
    log = SplitLogarithm<V>::of(z, size);
    const Dw<V> growth = normalised(log.re * p - log.im() * q);
    const Dw<V> turns = product(residue, log.quarters);
    const V whole = round(turns.hi);
    const Dw<V> leftover =
        normalised(Dw<V>{turns.hi - whole, turns.lo}) * constant<HalfPi, Dw<V>>();
    Angle<V> phase = reduce_angle(normalised(log.rest * p + log.re * q + leftover));
    phase.shifted_n = phase.shifted_n + whole;
    const Exponential<V> x = exponential(growth, kFarExpLimit<V>);
    k = select(integer, k, x.k);
    fraction = sin_cos(phase).phasor() * x.fraction();
    // Adding zero makes an exact zero positive, whichever turns it has been through.
    fraction.re.lo = fraction.re.lo + 0, fraction.im.lo = fraction.im.lo + 0;
    // An infinite phase is NaN. As in exp, the result may still be zero, or infinite.
    if constexpr (kIsUnbounded<V>) {
      const MaskOf<V> lost = !(fraction.re.hi == fraction.re.hi);
      fraction.re = select(lost & (growth.hi > kExpLimit<V>), Dw<V>{1, 0}, fraction.re);
      fraction =
          select(lost & (growth.hi < -kExpLimit<V>), Complex<Dw<V>>{{0, 0}, {0, 0}}, fraction);
    }
  }
  if (any(integer)) {
    V more;
    fraction = select(integer, by_squaring(z, select(integer, w.re, V(0)), more), fraction);
    k = k + more;
  }

  const Complex<V> value = scale_far(rounded(fraction), k);
  const Complex<Dw<V>> ratio = inline_product(fraction, dw_reciprocal(z));
  const Complex<V> by_z = scale_far(
      rounded(Complex<Dw<V>>{ratio.re * p - ratio.im * q, ratio.re * q + ratio.im * p}), k - size);
  // Only this slope needs the logarithm where the exponents are all integers.
  if (all(integer)) log = SplitLogarithm<V>::of(z, size);
  const Complex<V> by_w =
      scale_far(rounded(inline_product(fraction, Complex<Dw<V>>{log.re, log.im()})), k);

  // With 1 in place of zero, w = 0 and the slope for w = 1 are right as they stand.
  const MaskOf<V> vanishes = zero & !is_zero(w), linear = (w.re == 1) & (w.im == 0);
  const Complex<V> by_zero{select(w.re > 1, V(0), V(kInfinity)), 0};
  return {select(vanishes, Complex<V>{0, 0}, value), select(vanishes & !linear, by_zero, by_z),
          by_w};
}

// Budget, in norm: 0.71 for rounding both parts, one standard function for the modulus and one for
// the phase, and |w log z| times the high-accuracy logarithm's error. A squaring doubles an error
// of some u^2, at most ten times.
// Ordinary: z can be scaled to near 1, and its smaller part and w then stay normal. For an integer
// w the squarings stay in range, and for any other the phase needs no Payne-Hanek reduction. At
// z = 0, w is 0 or has a positive real part.
// Worst of power in complex64: 1.05 at 0.5700997+0.04878657j, 156+0j
// Worst of power in complex128: 0.75 at 0.10848215244524795-1.7774966162013155j,
//     43.167202845914446+0j
// Bits of power: 14302155a80ab510 f79f3d7420118712
struct Power : Mirrored {
  using OperandKinds = Kinds<kComplex, kComplex>;
  static constexpr int kSlopes = 2;

  template <class V>
  static JC_INLINE MaskOf<V> ordinary(Complex<V> z, Complex<V> w) {
    constexpr double kLeast = kTwoTo<16 - V::kBias>, kMost = kTwoTo<V::kBias - 2>;
    const MaskOf<V> zero = is_zero(z);
    const V large = select(zero, V(1), abs(z.re) + z.im), small = min(abs(z.re), z.im);
    const V size = exponent(large), reach = abs(w.re) + abs(w.im);
    const MaskOf<V> integer = is_small_integer(w);
    // With a factor of 4, |size| + 1 is at least |log z|.
    const V growth = min(reach, V::kBias + 1);
    const V shrinkage = select(integer, power_of_two(round(growth * -0.5)), V(1));
    return (large > 1 / kMost) & (large < kMost) & zero_or_above(reach, kLeast) &
           ((small * shrinkage > large * kLeast) | (small == 0)) &
           (integer | (reach * (abs(size) + 1) < kModerateAngle<V> / 4)) &
           ((w.re > 0) | is_zero(w) | !zero);
  }

  template <class V>
  static JC_INLINE Results<V, 3> evaluate(Complex<V> z, Complex<V> w) {
    return raised(z, w.re, w.im, modulo_eight(w.re));
  }

  template <class V>
  static JC_INLINE Special<V> special(Complex<V> z, Complex<V> w) {
    const MaskOf<V> zero = is_zero(z);
    return where(is_zero(w) & has_nan(z), {1, 0}, {0, 0}) |
           where(zero & (w.re < 0) & !has_nan(w), {kInfinity, kNaN}) |
           undefined_where(has_nan(z) | has_nan(w) | (zero & (w.re == 0) & !is_zero(w)));
  }
};

// z^n for n = 2^48 top + 2^24 middle + low, which may have more digits than a float. Where it has
// not, the results are Power's.
//
// Budget and range: Power's. An ordinary n is so small that one word holds it. These are for n = 7:
// Worst of whole_power in complex64: 0.90 at 4.9919077e-14-3.5563112e-06j
// Worst of whole_power in complex128: 0.71 at -805304659.9596621-805304659.9596621j
// Bits of whole_power: 3eccda60ffd7fe10 72e3e11a0d054a1a
struct WholePower : Mirrored {
  using OperandKinds = Kinds<kComplex, kInteger, kInteger, kInteger>;

  template <class V>
  static JC_INLINE MaskOf<V> ordinary(Complex<V> z, V top, V middle, V low) {
    return Power::ordinary(z, Complex<V>{low, 0}) & (top == 0) & (middle == 0);
  }

  template <class V>
  static JC_INLINE auto joined([[maybe_unused]] V top, [[maybe_unused]] V middle, V low) {
    if constexpr (kIsUnbounded<V>) {
      return normalised(exact_sum(top * 0x1p48, middle * 0x1p24) + low);
    } else {
      return low;
    }
  }

  template <class V>
  static JC_INLINE Results<V, 2> evaluate(Complex<V> z, V top, V middle, V low) {
    const Results<V, 3> r = raised(z, joined(top, middle, low), V(0), modulo_eight(low));
    return {r[0], r[1]};
  }

  template <class V>
  static JC_INLINE Special<V> special(Complex<V> z, V top, V middle, V low) {
    return Power::special(z, Complex<V>{fma(top, 0x1p48, fma(middle, 0x1p24, low)), 0});
  }
};

// z^n and its slope, from `unscaled` at a z near 1.
template <class V, class Unscaled>
JC_INLINE Results<V, 2> whole_power_by_scaling(Complex<V> z, V n, Unscaled unscaled) {
  const auto s = ScaledInput<V>::near_one(z);
  const Results<V, 2> r = unscaled(s.z);
  const MaskOf<V> odd = fraction_bit(n + kIntegerShift<V>, 0);
  const Complex<V> even_gain{0, s.lift.re + s.lift.im};
  return {s.restored(r[0], n, select(odd, s.lift, even_gain)),
          s.restored(r[1], n - 1, select(odd, even_gain, s.lift))};
}

// Scaling changes no bit of a power whose exponent stays within this, if no part of z is slight.
template <class V>
constexpr int kUnscaledReach = V::kBias - 3 * kSlight<V>;

template <class V>
JC_INLINE MaskOf<V> has_no_slight_part(Complex<V> z) {
  return zero_or_above(min(abs(z.re), z.im), (abs(z.re) + z.im) * kTwoTo<-kSlight<V>>);
}

// z^n by squaring alone, for an n that is known to be small. It scales its input itself, in the
// first tier.
//
// Budget, in norm: 0.71 for rounding both parts. A squaring doubles an error of some u^2.
// Ordinary: all but NaN and the pole. These are for n = 5:
// Worst of small_power in complex64: 0.74 at -1.0133422e-08+2.0805725e-08j
// Worst of small_power in complex128: 0.71 at -3523523132177878-3523523132177878j
// Bits of small_power: 05a91053e85a4203 fefb8c30e262cb17
struct SmallPower : Mirrored {
  using OperandKinds = Kinds<kComplex, kInteger>;

  template <class V>
  static JC_INLINE MaskOf<V> ordinary(Complex<V> z, V n) {
    return !(has_nan(z) | ((n < 0) & is_zero(z)));
  }

  template <class V>
  static JC_INLINE Results<V, 2> unscaled(Complex<V> z, V n) {
    V k;  // which stays 0
    const Complex<Dw<V>> power = by_squaring(z, n, k),
                         ratio = inline_product(power, dw_reciprocal(z));
    const Complex<V> slope{rounded_product(ratio.re, n), rounded_product(ratio.im, n)};
    return {rounded(power), select(is_zero(z), Complex<V>{select(n == 1, V(1), V(0)), 0}, slope)};
  }

  template <class V>
  static JC_INLINE Results<V, 2> evaluate(Complex<V> z, V n) {
    if constexpr (!kIsUnbounded<V>) {
      const V reach = (abs(exponent(abs(z.re) + z.im)) + 2) * max(abs(n) + 1, 3);
      if (!all((reach < kUnscaledReach<V>)&has_no_slight_part(z)))
        return whole_power_by_scaling(z, n,
                                      [&](auto w) JC_INLINE_LAMBDA { return unscaled(w, n); });
    }
    return unscaled(z, n);
  }

  template <class V>
  static JC_INLINE Special<V> special(Complex<V> z, V n) {
    return Power::special(z, Complex<V>{n, 0});
  }
};

// The commonest power after the square: x (x^2 - 3y^2) + iy (3x^2 - y^2), with exact squares.
//
// Budget, in norm: 0.71 for rounding both parts, and up to 1 for rounding the brackets.
// Ordinary: all but NaN, since it scales its input itself.
// Worst of cube in complex64: 1.47 at -0.49532247+0.86853826j
// Worst of cube in complex128: 1.45 at 140.3341009790255-140.3305380079166j
// Bits of cube: 1fbfd1ff539ded5c 3b876d18abc059ef
struct Cube : Mirrored {
  template <class V>
  static JC_INLINE MaskOf<V> ordinary(Complex<V> z) {
    const V size = abs(z.re) + z.im;
    return size == size;
  }

  template <class V>
  static JC_INLINE Results<V, 2> unscaled(Complex<V> z) {
    const Dw<V> xx = square(z.re), yy = square(z.im);
    const Dw<V> re{fnma(3, yy.hi, xx.hi), fnma(3, yy.lo, xx.lo)};
    const Dw<V> im{fma(3, xx.hi, -yy.hi), fma(3, xx.lo, -yy.lo)};
    // As in Power, a zero is positive.
    return {{fma(re.hi, z.re, fma(re.lo, z.re, 0)), fma(im.hi, z.im, fma(im.lo, z.im, 0))},
            {rounded_product(xx - yy, V(3)), rounded_product(product(z.re, z.im), V(6))}};
  }

  template <class V>
  static JC_INLINE Results<V, 2> evaluate(Complex<V> z) {
    if constexpr (!kIsUnbounded<V>) {
      constexpr double kMost = kTwoTo<kUnscaledReach<V> / 3 - 2>;
      const V size = abs(z.re) + z.im;
      if (JC_UNLIKELY(
              !all(zero_or_above(size, 1 / kMost) & (size < kMost) & has_no_slight_part(z))))
        return whole_power_by_scaling(z, V(3), [](auto w) JC_INLINE_LAMBDA { return unscaled(w); });
    }
    return unscaled(z);
  }

  template <class V>
  static JC_INLINE Special<V> special(Complex<V> z) {
    return undefined_where(has_nan(z));
  }
};

// Budget, in norm: two roundings in the real part and one in the other, 1.12 together.
// Ordinary: all but infinities, and parts whose sum overflows.
// Worst of square in complex64: 1.08 at -7.3626227-14.032512j
// Worst of square in complex128: 1.07 at -0.45746152070334833+0.8892294175721579j
// Bits of square: 7fb3d97ee9a052bd ff492451b256d469
struct Square : Mirrored {
  static constexpr int kSlopes = 0;  // the slope is 2z

  template <class V>
  static JC_INLINE MaskOf<V> ordinary(Complex<V> z) {
    return !(abs(z.re) + z.im == kInfinity);
  }

  // x^2 - y^2 by Kahan's method, which puts back the rounding error of y^2. A slight part is
  // raised, so that its square is no slow subnormal.
  template <class V>
  static JC_INLINE V gap_of_squares(V given_x, V given_y) {
    const V least = (given_x + given_y) * kTwoTo<-kSlightSquare<V>>;
    const V x = max(least, given_x);
    const Dw<V> yy = square(max(least, given_y));
    return fma(x, x, -yy.hi) - yy.lo;
  }

  template <class V>
  static JC_INLINE Results<V, 1> evaluate(Complex<V> z) {
    const V x = abs(z.re), size = x + z.im;
    // As in Power, a zero is positive.
    if (all((size > kTwoTo<kSlightSquare<V> - kRange<V, 2>>)&(size < kTwoTo<kRange<V, 2>>)))
      return {{gap_of_squares(x, z.im), fma(twice(z.re), z.im, 0)}};
    // This gives the same bits there. Doubling the smaller part overflows only if the result does.
    const Balanced<V> b(z);
    return {{scale_far(gap_of_squares(abs(b.z.re), b.z.im), b.k * -2),
             fma(twice(times_sign(min(z.im, x), z.re)), max(x, z.im), 0)}};
  }

  template <class V>
  static JC_INLINE Special<V> special(Complex<V> z) {
    return undefined_where(has_nan(z));
  }
};

}  // namespace jaxcomplex::JC_TARGET
