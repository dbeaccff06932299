// The Faddeeva function in the first quadrant, as w(z) = R(z) + C(z) exp(-z^2).
//
// w(z) is i / pi times the integral of exp(-t^2) / (z - t) over the real line. Near the origin, R
// is the trapezoidal rule for that integral, with step h, and C corrects for the pole at t = z (Al
// Azah and Chandler-Wilde, 2021):
//
//   R = iz sum of a(t) / (z^2 - t^2) over the nodes t >= 0,   a(t) = (2h / pi) exp(-t^2), half at 0
//   C = 2q / (1 + q),   q = exp(2 pi i (z - m) / h),   for any m midway between two nodes
//
// Further out R is the asymptotic series, and C is 1 beside the real axis and 0 away from it:
//
//   R = i / (sqrt(pi) z) (1 + v + 3v^2 + 15v^3 + ...),   v = 1 / 2z^2
//
// R and C are returned apart. Each error function then needs only one exponential, and Re w is a
// sum of positive terms beside the real axis. The derivative is R' - 2z C exp(-z^2), where R' is
// the same rule applied to -2t exp(-t^2). The usual w' = 2i / sqrt(pi) - 2zw would cancel.
#pragma once

#include "xla_kernels/math/special/shared/elementary.h"

namespace jaxcomplex::JC_TARGET {

// Where either coordinate passes kFaddeevaFar, the asymptotic series is good to u/4 in w and two
// derivatives. Where Im z also passes kOffAxis, exp(-z^2) changes none of their real parts.
constexpr double kFaddeevaFar = 8, kOffAxis = 0x1p-12;

// h / 2. The rule's error is exp(-(pi / h)^2) = 2^-69. h has few bits, so that the nodes and their
// squares are exact.
constexpr double kHalfStep = 29.0 / 128;

// R, R' and C. Near the origin N is Complex<A>, and far from it WithExponent<A>.
template <class N, class A>
struct Faddeeva {
  N rational, rational_slope;
  Complex<A> weight;
};

// The highest derivative that the rule must be good for. The second cancels more, and takes one
// more node.
enum class Upto { kFirst, kSecond };

// The sums of a t^2n / |z^2 - t^2|^2 over the nodes t and their weights a, for n = 0, 1 and 2.
template <class A>
struct Moments {
  A zeroth, first, second;
};

// The nodes are odd numbers of half steps, or even ones where `even` is set. s is z^2.
template <class A, class V = LanesOf<A>>
JC_SHARED_BY_OPS Moments<A> moments(const Complex<A>& s, MaskOf<V> even, bool with_second,
                                    Upto upto) {
  const int more = upto == Upto::kSecond;
  const int nodes = (kHasTwoWords<A> ? 15 : 11) + more, head = kHasTwoWords<A> ? 6 + more : 0;
  const Term* weights = terms_of<TrapezoidWeights>();
  const Term* squares = terms_of<TrapezoidSquares>();

  // The outer nodes have small weights, so one word is enough for them. Their fractions are put
  // over one denominator, which leaves a single reciprocal.
  V zeroth = 0, first = 0, second = 0, below = 1;
  const V re = rounded(s.re), im2 = top_word(s.im) * top_word(s.im);
  const auto add_light = [&](auto also_second) JC_INLINE_LAMBDA {
    for (int m = 2 * nodes - 2; m >= 2 * head; m -= 2) {
      const V t2 = select(even, V(squares[m].hi), V(squares[m + 1].hi));
      const V gap = re - t2, distance = fma(gap, gap, im2);
      const V above = select(even, V(weights[m].hi), V(weights[m + 1].hi)) * below;
      zeroth = fma(zeroth, distance, above), first = fma(first, distance, above * t2);
      if (decltype(also_second)::value) second = fma(second, distance, above * t2 * t2);
      below = below * distance;
    }
  };
  with_second ? add_light(std::true_type{}) : add_light(std::false_type{});
  const V share = near_reciprocal(below);
  zeroth = zeroth * share, first = first * share, second = second * share;
  if constexpr (!kHasTwoWords<A>) {
    return {zeroth, first, second};
  } else {
    // The inner nodes need more digits. s and each term are split at a fixed binary place into a
    // coarse and a fine piece, so that sums and products of the coarse pieces are exact. That takes
    // half the steps of double words.
    constexpr double kCutOfS = 0x1.8p36, kCutOfTerm = 0x1.8p26;
    const V re_coarse = (s.re.hi + kCutOfS) - kCutOfS, im_coarse = (s.im.hi + kCutOfS) - kCutOfS;
    const V re_fine = (s.re.hi - re_coarse) + s.re.lo, im_fine = (s.im.hi - im_coarse) + s.im.lo;
    const V im2_coarse = im_coarse * im_coarse, twice_re_fine = twice(re_fine);
    const V fixed_fine = fma(re_fine, re_fine, im_fine * (twice(im_coarse) + im_fine));
    Moments<V> coarse{0, 0, 0};
    const auto add_heavy = [&](auto also_second) JC_INLINE_LAMBDA {
      for (int m = 2 * head - 2; m >= 0; m -= 2) {
        const V t2 = select(even, V(squares[m].hi), V(squares[m + 1].hi)), gap = re_coarse - t2;
        const Dw<V> distance{fma(gap, gap, im2_coarse), fma(gap, twice_re_fine, fixed_fine)};
        const A weight = select(even, as<A>(weights[m]), as<A>(weights[m + 1]));
        const V reciprocal = near_reciprocal(rounded(distance));
        const V hi = fma(weight.hi, reciprocal, kCutOfTerm) - kCutOfTerm;
        const V lo =
            (fnma(hi, distance.lo, fnma(hi, distance.hi, weight.hi)) + weight.lo) * reciprocal;
        coarse.zeroth = coarse.zeroth + hi, zeroth = zeroth + lo;
        coarse.first = fma(hi, t2, coarse.first), first = fma(lo, t2, first);
        if (!decltype(also_second)::value) continue;
        // t^4 has too many digits for an exact sum, so this product is cut again.
        const V t4 = t2 * t2, top = fma(hi, t4, kCutOfTerm) - kCutOfTerm;
        coarse.second = coarse.second + top, second = fma(lo, t4, second) + fma(hi, t4, -top);
      }
    };
    with_second ? add_heavy(std::true_type{}) : add_heavy(std::false_type{});
    // Ordered: a coarse sum is a multiple of the cut, which is far above the fine one's last place.
    return {ordered_sum(coarse.zeroth, zeroth), ordered_sum(coarse.first, first),
            ordered_sum(coarse.second, second)};
  }
}

// C, for offset = z - m. It is 0 past Im z = pi / h. With q = p exp(2ia), it is 2p
// (p + exp(2ia)) / (1 + 2p cos 2a + p^2), and as |a| <= pi/4 nothing in that cancels.
template <class A, class V = LanesOf<A>>
JC_SHARED_BY_OPS Complex<A> pole_weight(const Complex<A>& offset) {
  const A frequency = constant<TrapezoidFrequency, A>();
  const RealExp<A> decay = real_exp(-frequency * offset.im);
  const A p = times_power_of_two(decay.fraction(), power_of_two(max(decay.k, -200)));
  const Complex<A> turn = small_phasor(half(frequency) * offset.re);
  const A twice_sin = twice(turn.im);
  // Ordered: 2 sin^2 a is under 2.
  const A cos = as<A>(ordered_sum(V(1), -(twice_sin * turn.im))), sum = cos + p;
  const A factor = twice(p) * reciprocal(p * (sum + cos) + V(1));
  const V y = top_word(offset.im);
  const Complex<A> weight{select(y == 0, as<A>(V(1)), sum * factor), twice_sin * turn.re * factor};
  return select(y > word<TrapezoidFrequency, V>() * 0.5, as<A>(Complex<V>{0, 0}), weight);
}

// The parts of z are V's or A's. s is z^2, and `size` is |z|^2.
template <class X, class A, class V = LanesOf<A>>
JC_INLINE Faddeeva<Complex<A>, A> near_faddeeva(const Complex<X>& z, const Complex<A>& s,
                                                const A& size, bool with_slope, Upto upto) {
  // R and C both have poles at the nodes, and would cancel near one. So of two interlaced sets of
  // nodes, this takes the one that is at least h / 4 from Re z.
  const V shifted_n = fma(top_word(z.re), 1 / kHalfStep, kIntegerShift<V>);
  const X offset = normalised(z.re + (shifted_n - kIntegerShift<V>)*-kHalfStep);
  const Moments<A> sums = moments(s, fraction_bit(shifted_n, 0), with_slope, upto);
  const A leading = size * sums.zeroth;
  Faddeeva<Complex<A>, A> w;
  w.rational = {(leading + sums.first) * z.im, (leading - sums.first) * z.re};
  if (with_slope) {
    w.rational_slope = {-twice(s.im * sums.first), twice(sums.second - s.re * sums.first)};
  }
  w.weight = pole_weight(as<A>(Complex<X>{offset, z.im}));
  return w;
}

// 5v (1 + 7v (1 + 9v (1 + ...))), for v = 1 / 2z^2. A smaller v takes fewer terms.
template <class A, class V>
JC_SHARED_BY_OPS Complex<V> asymptotic_tail(const Complex<V>& v) {
  const V size = abs(v.re) + abs(v.im);
  Complex<V> tail{0, 0};
  int n = kHasTwoWords<A> ? 28 : 11;
  const auto down_to = [&](int last, double least_size) JC_INLINE_LAMBDA {
    const MaskOf<V> needed = size > least_size;
    if (any(needed)) {
      for (; n > last; --n) tail = v * V(2 * n - 1) * (tail + 1);
      tail = select(needed, tail, Complex<V>{0, 0});
    }
    n = last;
  };
  down_to(kHasTwoWords<A> ? 13 : 7, 0x1p-9);
  down_to(kHasTwoWords<A> ? 8 : 5, 0x1p-12);
  down_to(kHasTwoWords<A> ? 5 : 3, 0x1p-18);
  down_to(2, 0);
  return tail;
}

// R, R' and R'' are their leading terms times 1 plus these. The leading terms are i / (sqrt(pi) z)
// and its derivatives.
template <class V>
struct Asymptotic {
  Complex<V> value, slope, second;
};

template <class A, class V>
JC_INLINE Asymptotic<V> asymptotic(const Complex<V>& v) {
  const Complex<V> tail = asymptotic_tail<A>(v);
  const Complex<V> slope = v * V(3) * (tail + 1);
  return {v * (slope + 1), slope, tail * V(1.5) + slope * V(-0.5)};
}

template <class A, class V>
JC_SHARED_BY_OPS Faddeeva<WithExponent<A>, A> far_faddeeva(const Complex<V>& z, bool with_slope) {
  const WithExponent<V> parts = split_divisor(z);
  const Complex<A> over_z = reciprocal(as<A>(parts.fraction));
  const V shrink = power_unless_tiny(min(fma(parts.k, -2, -1), 0));
  const Complex<V> top = top_word(over_z);
  const Asymptotic<V> excess = asymptotic<A>(top * top * shrink);
  const Complex<A> leading = times_i(over_z * constant<OneOverRootPi, A>());
  Faddeeva<WithExponent<A>, A> w;
  w.rational = {enlarged(leading, excess.value), -parts.k};
  if (with_slope) w.rational_slope = {-enlarged(leading * over_z, excess.slope), parts.k * -2};
  w.weight = as<A>(Complex<V>{select(z.im < kOffAxis, V(1), V(0)), 0});
  return w;
}

// z^2 and |z|^2, near the origin.
template <class A>
struct Squares {
  Complex<A> of_z;
  A of_size;
};

template <class A, class V>
JC_INLINE Squares<A> squares(const Complex<V>& given) {
  const Complex<V> z = unless_tiny(given);
  const A xx = as<A>(square(z.re)), yy = as<A>(square(z.im));
  return {{normalised(xx - yy), as<A>(product(twice(z.re), z.im))}, xx + yy};
}

// z^2 far out in the first quadrant. The real part is (x - y)(x + y), with x + y clamped so that it
// is 0 and not NaN on the diagonal. An imaginary part that overflows gives a phase of 0.
template <class A, class V>
JC_INLINE Complex<A> squared(const Complex<V>& z) {
  const A sum = as<A>(exact_sum(min(z.re, 0x1p500), min(z.im, 0x1p500)));
  return {as<A>(exact_sum(z.re, -z.im)) * sum, twice(as<A>(product(z.re, z.im)))};
}

}  // namespace jaxcomplex::JC_TARGET
