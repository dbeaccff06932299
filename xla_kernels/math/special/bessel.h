// The Bessel functions: ordinary, modified and spherical, scaled or not, as one op.
//
// Each is a combination of I and K at a point w in the right half-plane (DLMF 10.27 and 10.34). For
// Im z >= 0 and order v:
//
//   w = -iz   J(z)  = exp(i pi v/2) I(w)
//             H1(z) = (2 / (pi i)) exp(-i pi v/2) K(w)
//             Y(z)  = i (J - H1),   H2(z) = 2J - H1
//   w = -z    I(z)  = exp(i pi v) I(w)                        for Re z < 0; otherwise w = z
//             K(z)  = exp(-i pi v) K(w) - i pi I(w)
//
// At order -v, K is the same and I gains (2 / pi) sin(pi v) K. A spherical function is
// sqrt(pi / 2z) times the one of order n + 1/2. shared/bessel_recurrence.h gives I and K.
//
// The coefficients of I and K are combined before they multiply anything, so one that should vanish
// is exactly 0. J + iY would cancel where H1 decays, and the usual formula for Y divides by sin(pi
// v).
//
// Budget, in norm: 0.71 for rounding both parts, and 1.5 for the steps that use one word, in the
// starting values and at the top of Miller's recurrence. It hardly grows with the order.
#pragma once

#include "xla_kernels/math/special/shared/bessel_recurrence.h"
#include "xla_kernels/math/special/shared/real_bessel.h"
#include "xla_kernels/math/symmetry.h"
#include "xla_kernels/math/total_op.h"

namespace jaxcomplex::JC_TARGET {

// The operand `kind` is one of these, plus 8 if scaled and 16 if spherical. A negative kind makes
// the Hankel function the second. jaxcomplex/_ops/special/_bessel_op.py repeats them.
enum BesselFunction { kBesselJ, kBesselY, kHankel, kBesselI, kBesselK };

constexpr double kHighestBesselOrder = 1000, kHighestBesselShift = 64;

// How I and K are found:
//   kModerate       K starts from a polynomial, and I comes down by Miller's method
//   kSmall          the same for |w| < 1, where K starts from Temme's series
//   kFar            both start from Hankel's expansion, and recur upward
//   kDecayingAlone  K starts from the polynomial, and I is not needed
//   kRealAxis       neither: shared/real_bessel.h has orders 0 and 1 on the real axis
enum BesselFormula { kModerate, kSmall, kFar, kDecayingAlone, kRealAxis };

// The operands decoded, for z in the upper half-plane. The order is `given` + `shift`, and is kept
// as a whole number and a fraction because that sum would round.
template <class V>
struct BesselCase {
  using Mask = MaskOf<V>;
  V function, whole, fraction;  // whole + fraction is the order
  V n, mu;                      // n + mu is its magnitude
  Mask scaled, spherical, second, negative, modified, left, at_zero, valid;
  Mask by_parts;   // a Hankel function taken as J + iY, since J would be lost beside Y
  Mask conjugate;  // H2 at z > 0, taken as conj(H1), which needs no I
  Complex<V> w;

  JC_INLINE BesselCase(V given, Complex<V> z, V kind, V shift) {
    const V bits = abs(kind) + kIntegerShift<V>;
    function = min(fma(round(fma(abs(kind), 0.125, -0.4375)), -8, abs(kind)), kBesselK);
    scaled = fraction_bit(bits, 3), spherical = fraction_bit(bits, 4), second = kind < 0;
    const Mask outside = (abs(given) > kHighestBesselOrder) | (abs(shift) > kHighestBesselShift);
    const Mask natural = given == abs(round(given));
    valid = !(outside | has_nan(z) | is_nan(given) | (spherical & !natural));
    whole = round(given) + shift, fraction = select(spherical, V(0.5), given - round(given));
    negative = whole + fraction < 0;
    n = abs(whole), mu = negate_if(negative, fraction);
    n = select(mu == -0.5, n - 1, n), mu = select(mu == -0.5, V(0.5), mu);

    at_zero = is_zero(z);
    z.re = select(at_zero, V(0x1p-1000), z.re);
    modified = function > kHankel, left = modified & (z.re < 0);
    const Mask hankel_on_axis = (function == kHankel) & (z.im == 0) & (z.re > 0);
    conjugate = second & hankel_on_axis, second = second & !hankel_on_axis;
    by_parts = hankel_on_axis & !scaled & (z.re < n + mu + 0.5);
    function = select(by_parts, V(kBesselJ), function);
    w = select(modified, Complex<V>{abs(z.re), negate_if(left, z.im)}, Complex<V>{z.im, -z.re});
  }

  // A *decaying* function is a multiple of K(w) alone. A *continued* one is a multiple of K(-w),
  // which is a sum of I(w) and K(w).
  JC_INLINE Mask decaying() const {
    return ((function == kHankel) & !second) | ((function == kBesselK) & !left);
  }
  JC_INLINE Mask continued() const {
    return ((function == kHankel) & second) | ((function == kBesselK) & left);
  }

  JC_INLINE V formula() const {
    const V size = rough_modulus(w);
    const Mask far = (size > kBesselFar) & can_come_upward(n + mu, size, w.re, 2);
    return select((size < 1) & !(mu == 0.5), V(kSmall),
                  select(decaying(), V(kDecayingAlone), select(far, V(kFar), V(kModerate))));
  }
};

// The coefficients that make the function from the amplitudes S_I and S_K of I and K. It is outer
// (S_I + weight S_K), or outer S_K if it is decaying.
template <class A>
struct Connection {
  WithExponent<A> outer;   // includes exp(w), or exp(-w) if decaying, and the scaling
  WithExponent<A> weight;  // includes exp(-2w)
  MaskOf<LanesOf<A>> has_weight;
};

template <class A, class V>
JC_SHARED_BY_OPS Connection<A> connect(const BesselCase<V>& c, const BesselArgument<A>& at,
                                       const PolarExp<A>& exp, bool far) {
  const MaskOf<V> is_y = c.function == kBesselY, is_k = c.function == kBesselK;
  const MaskOf<V> decaying = c.decaying(), continued = c.continued();
  const A zero = as<A>(V(0)), one = as<A>(V(1));

  // The phase is `rate` quarter turns for each unit of the order, and some more.
  const V rate = select(c.modified, select(c.left & !is_k, V(2), V(0)), negate_if(decaying, V(1)));
  const V quarters =
      select(is_y, V(1), select((decaying & !is_k) | (continued & is_k), V(-1), V(0))) -
      select(c.spherical & c.left, V(1), V(0));
  const V of_root = select(c.spherical & !c.modified, V(-0.25), V(0));
  const Complex<A> phase =
      half_turns<A>(fma(rate, c.whole, quarters), fma(half(rate), c.fraction, of_root));
  A size = select(c.spherical, one, constant<RootTwoOverPi, A>()) *
           select(is_k, constant<HalfPi, A>(), as<A>(select(c.function == kHankel, V(1), V(0.5))));
  const MaskOf<V> turns = !(c.scaled & (decaying | continued));
  size = size * select(c.scaled, one, select(decaying, exp.over_size, exp.size));
  const Complex<A> turn = select(turns, conj_if(decaying, exp.turn), Complex<A>{one, zero});
  const WithExponent<A> outer =
      select(c.spherical, at.over, at.over_root) *
      WithExponent<A>{phase * turn * size, select(c.scaled, V(0), negate_if(decaying, exp.k))};

  const MaskOf<V> stokes = far ? !(at.w.im == 0) : V(0) == 1;
  MaskOf<V> has_weight = (is_y | continued | c.negative | stokes) & !decaying;
  if (!any(has_weight)) return {outer, outer, has_weight};
  const Complex<A> e = half_turns<A>(c.n * -2, -c.mu), none{zero, zero};
  Complex<A> weight =
      select(continued, times_i(e),
             select(is_y, Complex<A>{select(c.negative, zero, -twice(e.im)), twice(e.re)},
                    Complex<A>{select(c.negative, -twice(e.im), zero), zero}));
  // Hankel's expansion gives only the part of I that has exp(w). Off the real axis, the part with
  // exp(-w) is added here, as a multiple of K.
  if (far) weight = weight + select(stokes, times_i(select(at.w.im < 0, -e, conj(e))), none);
  weight = normalised(weight);
  has_weight = has_weight & !is_zero(top_word(weight));
  const V k = select(has_weight, order(top_word(weight)), V(0));
  const Complex<A> decay = conj(exp.turn) * exp.over_size;
  return {outer, {scale_far(weight, -k) * (decay * decay), k - twice(exp.k)}, has_weight};
}

// S_I + weight S_K, or S_K alone, for one member of a Solution. The caller multiplies by `outer`.
template <class A, class V>
JC_SHARED_BY_OPS WithExponent<A> combined(const BesselCase<V>& c, const Connection<A>& connection,
                                          const WithExponent<A>& of_i,
                                          const WithExponent<A>& of_k) {
  const WithExponent<A> alone = select(c.decaying(), of_k, of_i);
  if (!any(connection.has_weight)) return alone;
  return select(connection.has_weight, of_i + connection.weight * of_k, alone);
}

// The value is s f, where s is the scaling, or 1. The first slope is s f'. A scaled function also
// has s (f' + c f), where c is the constant for which that sum cancels at large z, so that Python
// need not form it. If s is holomorphic, it is the derivative of s f.
//
// Each input below is the order and then z.
// Worst of jv in complex64: 0.71 at -0.5, 0.060212713j
// Worst of jv in complex128: 1.08 at -1.0, 1.0000093603724818+1.513732096453826e-08j
// Worst of yv in complex64: 0.67 at -2.5, -0.0005407546j
// Worst of yv in complex128: 1.71 at 0.0, 1.0000000000000024+1e-30j
// Worst of iv in complex64: 0.71 at 1.0, 3.01541e-40-7e-45j
// Worst of iv in complex128: 1.18 at 4.1300714114342e-27, -0-0.9999999999919266j
// Worst of kv in complex64: 0.68 at 2.3548548, -1.7427281j
// Worst of kv in complex128: 1.99 at -7.199351055145893e-52,
//     -0.08702970127972846+0.9965391591649864j
// Worst of hankel1 in complex64: 0.71 at 2.5, -37.263805j
// Worst of hankel1 in complex128: 1.08 at 1.3037501188069524e-46,
//     -0.0003108794735417667-0.9999999516769786j
// Worst of hankel2 in complex64: 0.69 at -0.5, 7.3684115j
// Worst of hankel2 in complex128: 0.87 at -8.0, -0.649328359408617-0.8981817088407698j
// Worst of jve in complex64: 0.71 at -1.0, -8.847671e-39+9.546286e-39j
// Worst of jve in complex128: 1.27 at 2.0, -1.0000981473717139+1.556039317109561e-06j
// Worst of yve in complex64: 0.69 at 13.5, -23.333612j
// Worst of yve in complex128: 0.86 at -2.9831781259356682, -0.22803986987927088+0.973824537080538j
// Worst of ive in complex64: 0.63 at -0.5, -0-47.47529j
// Worst of ive in complex128: 1.09 at 9.000011668413947, 0.01649601656705857-6.954834957375144j
// Worst of kve in complex64: 0.71 at -0.5, 1.2685838e-10+2.272998e+18j
// Worst of kve in complex128: 2.00 at 2.3478839300994326e-05,
//     -0.0014639634300993918+1.0093407385610864j
// Worst of hankel1e in complex64: 0.70 at -0.5, 1j
// Worst of hankel1e in complex128: 1.18 at -4.500000000834636,
//     -1.8064035095787026e-207-0.982643192430614j
// Worst of hankel2e in complex64: 0.70 at 3.5, 55.442142j
// Worst of hankel2e in complex128: 0.93 at -1.0, -0.9164868309508656+0.668327942803874j
// Worst of spherical_jn in complex64: 0.66 at 15.0, 108.15259+16.63778j
// Worst of spherical_jn in complex128: 0.75 at 1.0, -1.7160624965e-314-4.3306361965977746e-308j
// Worst of spherical_yn in complex64: 0.63 at 14.0, -0.9984691-0.055312343j
// Worst of spherical_yn in complex128: 0.70 at 2.0, 732.8027613289254+14.027699523966689j
// Worst of spherical_in in complex64: 0.69 at 13.0, 84.43+2.4985888j
// Worst of spherical_in in complex128: 0.66 at 0.0, -10.22448387982686+12.535087998500371j
// Worst of spherical_kn in complex64: 0.67 at 3.0, 1.7054725-0.37914523j
// Worst of spherical_kn in complex128: 0.75 at 14.0, -6.138481293449674-9.28669793413595j
// Bits of bessel: d83c802e111e80c4 874ad3dc58c33bc1
struct Bessel : Total<Mirrored> {
  using OperandKinds = Kinds<kReal, kComplex, kBranch, kInteger>;
  static constexpr int kSlopes = 2, kFormulas = 5;
  static constexpr bool kHasOneBody = true;

  template <class V>
  static JC_INLINE V formula(V order, Complex<V> z, V kind, V shift) {
    const MaskOf<V> is_real = has_real_formula(order, z, kind, shift);
    if (all(is_real)) return kRealAxis;
    return select(is_real, V(kRealAxis), BesselCase<V>(order, z, kind, shift).formula());
  }

  // J and I are even or odd, and so have it on the left too. A scaled Hankel function lacks it,
  // since its slope would cancel.
  template <class V>
  static JC_INLINE MaskOf<V> has_real_formula(V order, Complex<V> z, V signed_kind, V shift) {
    const MaskOf<V> on_axis = (z.im == 0) & ((order == -shift) | (order == V(1) - shift));
    if (!any(on_axis)) return on_axis;
    const V size = abs(z.re), kind = abs(signed_kind);
    const V function = select(kind < 8, kind, kind - 8);
    const MaskOf<V> entire = (function == kBesselJ) | (function == kBesselI);
    const MaskOf<V> cut = (function == kBesselY) | (kind == kHankel) | (function == kBesselK);
    return on_axis & (size > kRealBesselStart) & (size < kRealBesselEnd) &
           (abs(shift) < kHighestBesselShift) & (entire | (cut & (z.re > 0)));
  }

  // The slope at order 0 is the function at order 1, or minus that, and the slope at order 1 is
  // the function at order 0, or minus that, less itself over x.
  template <class A, class V>
  static JC_SHARED_BY_OPS Results<V, 3> on_real_axis(bool with_slopes, const V& given,
                                                     const V& order, const V& signed_kind) {
    const MaskOf<V> odd = order == 1, scaled = abs(signed_kind) > 7;
    const V kind = abs(signed_kind) - select(scaled, V(8), V(0));
    const MaskOf<V> modified = kind > kHankel, is_k = kind == kBesselK;
    const V x = min(max(abs(given), kRealBesselStart), kRealBesselEnd);
    const RealArgument<A> at =
        real_argument<A>(x, with_slopes || !all(odd), with_slopes || any(odd));
    Results<V, 3> r = Results<V, 3>::filled(0);
    if (!all(modified)) {
      Complex<A> h[2];
      real_hankel(at, !all(kind == kBesselJ), h);
      const auto part = [&](Complex<V> w) JC_INLINE_LAMBDA {
        return Complex<V>{select(kind == kBesselY, w.im, w.re),
                          select(kind == kHankel, times_sign(w.im, signed_kind), V(0))};
      };
      const Complex<V> value = part(rounded(select(odd, h[1], h[0])));
      r = {value,
           with_slopes ? part(rounded(select(odd, h[0] - h[1] * at.over, -h[1]))) : value,
           {0, 0}};
    }
    for (int k = 0; k < 2; ++k) {
      const MaskOf<V> own = k ? is_k : modified & !is_k;
      if (!any(own)) continue;
      const RealModified<A> f = real_modified(at, k, scaled);
      const V value = f.growth.times(select(odd, f.second, f.first));
      V slope = 0, damped = 0;
      if (with_slopes) {
        const A fall = select(odd, f.second * at.over, as<A>(V(0)));
        const A other = select(odd, f.first, f.second), gap = negate_if(odd, f.gap);
        slope = f.growth.times(normalised((k ? -other : other) - fall));
        damped = select(scaled, f.growth.times(normalised((k ? -gap : gap) - fall)), V(0));
      }
      r = select(own, Results<V, 3>{{value, 0}, {slope, 0}, {damped, 0}}, r);
    }
    const MaskOf<V> flips = (given < 0) & !odd;
    const V value = negate_if((given < 0) & odd, r[0].re), slope = negate_if(flips, r[1].re);
    // The scaling of J and Y is 1 here, and their constant c is i.
    return {{value, r[0].im},
            {slope, r[1].im},
            select(scaled & !modified, Complex<V>{slope, value},
                   Complex<V>{negate_if(flips, r[2].re), 0})};
  }

  template <class A, class V>
  static JC_SHARED_BY_OPS Results<V, 3> evaluate(int formula, bool with_slopes, const V& order,
                                                 const Complex<V>& z, const V& kind,
                                                 const V& shift) {
    if (formula == kRealAxis) return on_real_axis<A>(with_slopes, z.re, order + shift, kind);
    BesselCase<V> c(order, z, kind, shift);
    // Lanes that are invalid or belong to another formula get a cheap case, since the loops run as
    // long as any lane needs.
    const MaskOf<V> own = c.valid & (c.formula() == formula);
    c.n = select(own, c.n, V(0)), c.mu = select(own, c.mu, V(0.5));
    c.w = select(own, c.w, Complex<V>{0.5, 0});

    const BesselArgument<A> at = bessel_argument<A>(c.w);
    const PolarExp<A> exp = polar_exp<A>(c.w);
    Solution<A> i, k;
    solve(formula, c, at, exp, with_slopes, i, k);

    // Y comes first, since it leaves fewer numbers to keep in CUDA's registers.
    V y_value = 0, y_slope = 0;
    if (any(c.by_parts)) {
      BesselCase<V> of_y = c;
      of_y.function = kBesselY, of_y.scaled = V(0) == 1;
      const Results<V, 3> y =
          assembled(of_y, at, connect(of_y, at, exp, formula == kFar), i, k, with_slopes);
      y_value = y[0].re, y_slope = y[1].re;
    }
    const Results<V, 3> own_results =
        assembled(c, at, connect(c, at, exp, formula == kFar), i, k, with_slopes);
    const auto with_y = [&](int j, V y) JC_INLINE_LAMBDA {
      return Complex<V>{own_results[j].re, select(c.by_parts, y, own_results[j].im)};
    };
    const Results<V, 3> results{with_y(0, y_value), with_y(1, y_slope), own_results[2]};

    const MaskOf<V> entire = ((c.function == kBesselJ) | (c.function == kBesselI)) & (c.mu == 0);
    const MaskOf<V> real =
        (z.im == 0) & !(c.function == kHankel) & !c.by_parts & (c.spherical | entire | !(z.re < 0));
    const auto kept = [&](MaskOf<V> is_real, int j) JC_INLINE_LAMBDA {
      return conj_if(c.conjugate, Complex<V>{results[j].re, select(is_real, V(0), results[j].im)});
    };
    // With both parts of w infinite, a function that grows is infinite with no phase, and so NaN.
    const MaskOf<V> open = is_inf(c.w.re) & is_inf(c.w.im) & !c.scaled & !c.decaying();
    return select(c.valid & !open,
                  Results<V, 3>{kept(real, 0), kept(real, 1), kept(real & c.modified, 2)},
                  Results<V, 3>::filled(kNaN));
  }

  template <class A, class V>
  static JC_INLINE void solve(int formula, const BesselCase<V>& c, const BesselArgument<A>& at,
                              const PolarExp<A>& exp, bool with_slopes, Solution<A>& i,
                              Solution<A>& k) {
    const Stride<A> stride = Stride<A>::of(at.over);
    const A power = as<A>(ordered_sum(c.n, select(c.spherical, V(0), c.mu)));
    Rung<A> rung;
    if (formula == kFar) {
      Rung<A> opposite;
      by_asymptotic_series(c.mu, at, rung, opposite);
      opposite = climb(opposite, Stride<A>{-stride.over, 0}, V(0), c.mu, 1, c.n);
      i = from_below(opposite, at, power, true, with_slopes);
    } else if (formula == kSmall) {
      rung = by_power_series(c.mu, at, WithExponent<A>{exp.turn * exp.size, exp.k});
    } else {
      rung = by_polynomial(c.mu, at);
    }
    rung = climb(rung, stride, V(0), c.mu, 1, c.n);
    k = from_below(rung, at, power, false, with_slopes);
    if (formula == kDecayingAlone) {
      i = k;
    } else if (formula != kFar) {
      i = from_above(rung, at, stride, c.n, c.mu, power, with_slopes);
    }
    if (JC_UNLIKELY(any(c.at_zero))) {
      // z = 0 was replaced by 2^-1000. Move the exponents so that positive powers of z give 0, and
      // negative ones infinity.
      const auto limit = [&](V degree) JC_INLINE_LAMBDA {
        const V order =
            select(degree > 0, V(kZeroOrder), select(degree < 0, V(kInfiniteOrder), V(0)));
        return select(c.at_zero, order, V(0));
      };
      const V degree = top_word(power), less_one = rounded(power + V(-1)), pole = limit(-1);
      i.value.k = i.value.k + limit(degree);
      i.slope.k = i.slope.k + limit(select(degree == 0, V(1), less_one));
      i.damped.k = i.damped.k + limit(select(degree == 0, V(0), less_one));
      k.value.k = k.value.k + pole, k.slope.k = k.slope.k + pole, k.damped.k = k.damped.k + pole;
    }
  }

  template <class A, class V>
  static JC_INLINE Results<V, 3> assembled(const BesselCase<V>& c, const BesselArgument<A>& at,
                                           const Connection<A>& connection, const Solution<A>& i,
                                           const Solution<A>& k, bool with_slopes) {
    const Complex<V> value = rounded(connection.outer * combined(c, connection, i.value, k.value));
    if (!with_slopes) return {value, value, value};
    // 1/z, which turns w d/dw into d/dz.
    const Complex<A> over = at.over.fraction;
    const WithExponent<A> outer =
        connection.outer *
        WithExponent<A>{select(c.modified, negate_if(c.left, over), -times_i(over)), at.over.k};
    const Complex<V> slope = rounded(outer * combined(c, connection, i.slope, k.slope));
    if (!any(c.scaled)) return {value, slope, {0, 0}};
    // The scaling that cancels I's exp(w) turns K's exp(-w) into exp(-2w), whose slope is twice as
    // large.
    const WithExponent<A> doubled = WithExponent<A>{k.slope.fraction, k.slope.k + 1} +
                                    WithExponent<A>{-k.damped.fraction, k.damped.k};
    const WithExponent<A> sum =
        combined(c, connection, i.damped, select(c.decaying(), k.damped, doubled));
    return {value, slope, select(c.scaled, rounded(outer * sum), Complex<V>{0, 0})};
  }
};

}  // namespace jaxcomplex::JC_TARGET
