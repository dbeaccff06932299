// The gamma function, its logarithm and that logarithm's derivatives.
//
// Let w = |x| + iy, so that z is w on the right, and -conj(w) on the left. Everything comes from
// the values at 1 + w:
//
//   gamma(w)  = gamma(1 + w) / w                    digamma(w)  = digamma(1 + w) - 1 / w
//   gamma(-w) = -pi / (sin(pi w) gamma(1 + w))      digamma(-w) = digamma(1 + w) + pi cot(pi w)
//
// Those come from Stirling's series at a point p, with the Bernoulli numbers B and n from 1:
//
//   loggamma(1 + p) = (p + 1/2) log p - p + log(2 pi) / 2 + sum of B[2n] / (2n (2n - 1) p^(2n-1))
//   digamma(1 + p)  = log p + 1 / 2p - sum of B[2n] / (2n p^2n)
//
// Far out p is w. Nearer the origin the series would not reach full accuracy, so p is w + 7, and
// gamma(1 + w) = gamma(1 + p) / ((w + 1) ... (w + 7)). loggamma takes one logarithm of that whole
// product (Hare, 1997).
//
// Budget, in norm: 0.71 for rounding both parts, and 0.3 for the series.
#pragma once

#include "xla_kernels/math/special/shared/real_gamma.h"
#include "xla_kernels/math/symmetry.h"
#include "xla_kernels/math/total_op.h"

namespace jaxcomplex::JC_TARGET {

// Where either coordinate passes this, p is w. There gamma's phase is so large that it needs the
// most accurate logarithm.
constexpr double kGammaFar = 256;

struct GammaOp : Total<Mirrored> {
  static constexpr int kFormulas = 2;

  // Further left, a lifted pole could underflow.
  template <class V>
  static JC_INLINE MaskOf<V> may_lift(Complex<V> z) {
    return (z.re > -100) | !(z.re == round(z.re));
  }

  template <class V, class... Order>
  static JC_INLINE V formula(Complex<V> z, Order...) {
    return select(max(abs(z.re), z.im) > kGammaFar, V(1), V(0));
  }
};

// Formula 2 is for the real axis, between these ends.
template <int64_t kLowest, int64_t kHighest>
struct GammaOpWithAxis : GammaOp {
  static constexpr int kFormulas = 3;

  template <class V>
  static JC_INLINE V formula(Complex<V> z) {
    return select(has_real_gamma_formula(z, kLowest, kHighest), V(2), GammaOp::formula(z));
  }
};

constexpr int64_t kRealGammaEnd = int64_t{1} << 40;

// w, and the side that z is on. An infinite coordinate becomes the largest double, where most
// results have overflowed already.
template <class V>
struct Reflected {
  MaskOf<V> left;
  Complex<V> w;

  JC_INLINE explicit Reflected(Complex<V> z)
      : left(z.re < 0), w{min(abs(z.re), kLargest), min(z.im, kLargest)} {
    // No limit depends on the other coordinate's size, so it is raised from a subnormal ratio.
    if (JC_UNLIKELY(any(has_inf(z)))) {
      const V least = select(has_inf(z), V(0x1p800), V(0));
      w = {max(w.re, least), select(w.im == 0, V(0), max(w.im, least))};
    }
  }
};

template <class V>
JC_INLINE MaskOf<V> is_pole(Complex<V> z) {
  return (z.im == 0) & (z.re == round(z.re)) & !(z.re > 0);
}

// sin(pi t) and cot(pi t), where t is w minus the nearest integer, which is exact. Within 2^-50 of
// a pole they are proportional to t and 1 / t. So t is multiplied by 2^lift to reach that size,
// which keeps its square from underflowing, and the caller undoes that.
template <class A, class V = LanesOf<A>>
struct Trigonometric {
  V integer, lift, y;
  Complex<A> sine;       // divided by exp(pi y) / 2, which could overflow; y is lifted
  Complex<A> cotangent;  // if it was asked for
  RealExp<A> decay;      // exp(-2 pi y)
};

template <class A, class V>
JC_SHARED_BY_OPS Trigonometric<A> trigonometric(const Complex<V>& w, bool with_cotangent) {
  const V integer = round(w.re);
  Complex<V> offset{w.re - integer, w.im};
  V lift = 0;
  const MaskOf<V> close = max(abs(offset.re), offset.im) < 0x1p-50;
  if (any(close)) {
    const WithExponent<V> parts = split(offset);
    offset = select(close, parts.fraction * V(0x1p-50), offset);
    lift = select(close, -50 - parts.k, lift);
  }
  const V quarters = round(twice(offset.re));
  const A angle = constant<Pi, A>() * fma(quarters, -0.5, offset.re);
  const Complex<A> turn =
      turned_by(quarters + kIntegerShift<V>, small_phasor<Accuracy::kHigh>(angle));
  const RealExp<A> decay =
      real_exp<Accuracy::kHigh>(constant<Pi, A>() * (min(offset.im, 0x1p20) * -2));
  const V power = power_of_two(max(decay.k, -200));
  const A less_one = times_power_of_two(decay.excess, power) + as<A>(exact_sum(power, V(-1)));
  const A plus_one = less_one + V(2);
  const Complex<A> sine{turn.im * plus_one, -(turn.re * less_one)};
  Complex<A> cotangent = sine;
  if (with_cotangent) {
    const A size = times_power_of_two(decay.fraction(), power * 4);
    cotangent = Complex<A>{turn.re * turn.im * size, less_one * plus_one} * reciprocal(norm(sine));
  }
  return {integer, lift, offset.im, sine, cotangent, decay};
}

// What loggamma(1 + w) and digamma(1 + w) share.
template <class A>
struct Stirling {
  Complex<A> point, log, over_point;
  Complex<A> factors, factors_slope;  // (w + 1) ... (w + 7) if the point is shifted, and else 1
};

template <class A, class V>
JC_SHARED_BY_OPS Stirling<A> stirling(bool far, const Complex<V>& w, bool every_term,
                                      bool with_slope) {
  if (far) {
    const WithExponent<V> parts = split(w), divisor = split_divisor(w);
    return {as<A>(w), complex_log(WithExponent<A>{as<A>(parts.fraction), parts.k}, every_term),
            times_power_of_two(reciprocal(as<A>(divisor.fraction)), power_unless_tiny(-parts.k)),
            as<A>(Complex<V>{1, 0}), as<A>(Complex<V>{0, 0})};
  }
  // With c = w + 4 and q = c^2, the product is c (q (q - 7)^2 - 36).
  const Complex<A> point = as<A>(unless_tiny(w)) + 7, c = as<A>(unless_tiny(w)) + 4;
  const Complex<A> q = c * c, less_seven = q - 7, both = q * less_seven;
  const Complex<A> factors = c * (both * less_seven - 36);
  Complex<A> slope = factors;
  if (with_slope) slope = both * (q - 3) * V(7) - 36;
  return {point, complex_log(WithExponent<A>{point, 0}), reciprocal(point), factors, slope};
}

// Logarithms are kept in this unit, so that no term overflows unless their sum does.
constexpr double kLogUnit = 0x1p16;

// With G = exp(kLogUnit log) / factor, gamma(z) is G on the right. On the left it is conj(1 / G),
// negated if `integer`, the nearest to Re w, is even.
template <class A>
struct GammaParts {
  Complex<A> log;
  WithExponent<A> factor;
  LanesOf<A> integer;
  WithExponent<A> digamma;  // if it was asked for
};

template <class A, class V>
JC_SHARED_BY_OPS WithExponent<A> digamma_from(const Reflected<V>& z, const Stirling<A>& s,
                                              const Trigonometric<A>& trig) {
  const Complex<V> small = top_word(s.over_point), small2 = small * small;
  Complex<A> sum =
      s.log + times_power_of_two(s.over_point, V(0.5)) - s.factors_slope * reciprocal(s.factors);
  sum = sum + as<A>(-(sum_of<DigammaSeries, A>(small2) * small2));
  const WithExponent<V> parts = split_divisor(z.w);
  WithExponent<A> pole{-reciprocal(as<A>(parts.fraction)), -parts.k};
  if (any(z.left)) {
    pole = select(z.left, WithExponent<A>{trig.cotangent * constant<Pi, A>(), trig.lift}, pole);
  }
  WithExponent<A> total = WithExponent<A>{sum, 0} + pole;
  total.fraction = conj_if(z.left, normalised(total.fraction));

  // The terms above cancel near digamma's zero at 1.4616..., so within 1/4 of it a Taylor series
  // takes over.
  const Complex<A> offset{offset_from<DigammaZero, A>(z.w.re), as<A>(z.w.im)};
  const MaskOf<V> beside_zero = (norm(top_word(offset)) < 0.0625) & !z.left;
  if (any(beside_zero)) {
    total =
        select(beside_zero, WithExponent<A>{sum_of<DigammaAtZero, A>(offset) * offset, 0}, total);
  }
  return total;
}

template <class A, class V>
JC_SHARED_BY_OPS GammaParts<A> gamma_parts(bool far, const Reflected<V>& z, bool every_term,
                                           bool with_digamma) {
  const Stirling<A> s = stirling<A>(far, z.w, every_term, with_digamma);
  const Complex<V> small = top_word(s.over_point);
  Complex<A> rest =
      times_power_of_two(s.log, V(0.5)) + as<A>(sum_of<StirlingSeries, A>(small * small) * small);
  rest.re = rest.re + constant<HalfLogTwoPi, A>();
  GammaParts<A> parts;
  parts.log = times_power_of_two(s.point, V(1 / kLogUnit)) * (s.log - 1) +
              times_power_of_two(rest, V(1 / kLogUnit));
  const WithExponent<V> w = split_divisor(z.w);
  parts.factor = {as<A>(w.fraction), w.k}, parts.integer = 0;
  Trigonometric<A> trig;
  if (any(z.left)) {
    trig = trigonometric<A>(z.w, with_digamma);
    const WithExponent<A> cosecant{reciprocal(trig.sine) * constant<Pi, A>(), trig.lift + 1};
    parts.factor = select(z.left, cosecant, parts.factor), parts.integer = trig.integer;
    parts.log.re =
        select(z.left, parts.log.re + constant<Pi, A>() * (trig.y * (1 / kLogUnit)), parts.log.re);
  }
  parts.factor.fraction = parts.factor.fraction * s.factors;
  if (with_digamma) parts.digamma = digamma_from(z, s, trig);
  return parts;
}

// At a pole the real part is SciPy's for real input: infinite at 0, and otherwise NaN.
template <class V>
JC_INLINE Complex<V> at_pole(Complex<V> z, V sign) {
  return {select(z.re == 0, times_sign(V(kInfinity), sign), V(kNaN)), kNaN};
}

// Stirling's series minus the logarithm of GammaParts' factor, on the branch that is continuous off
// the negative real axis. That cancels at the zeros 1 and 2, so within 1/4 of each a Taylor series
// takes over. The slope is digamma.
// Worst of loggamma in complex64: 0.70 at 2.1898603+0.16264422j
// Worst of loggamma in complex128: 0.73 at 2.2088554175146733+0.13740238198362165j
// Bits of loggamma: d23b5e893b962d86 6594cfac143a7271
struct Loggamma : GammaOpWithAxis<0, kRealGammaEnd> {
  template <class A, class V>
  static JC_INLINE Results<V, 2> evaluate(Formula<2>, bool with_slopes, Complex<V> z) {
    const RealGamma<A> g = real_gamma<A>(abs(z.re), true, with_slopes);
    V value = rounded(g.log - real_log(g.factor));
    value = beside_real_zero<LogGammaAtOne, A>(z.re - 1, value);
    return {{beside_real_zero<LogGammaAtTwo, A>(z.re - 2, value), 0}, {rounded(g.digamma), 0}};
  }

  template <class Series, class A, class V>
  static JC_INLINE V beside_real_zero(V offset, V otherwise) {
    const MaskOf<V> near = abs(offset) < 0.25;
    if (!any(near)) return otherwise;
    return select(near, rounded(series_at<Series>(as<A>(offset)) * offset) + 0, otherwise);
  }

  template <class A, int kFormula, class V>
  static JC_INLINE Results<V, 2> evaluate(Formula<kFormula>, bool with_slopes, Complex<V> z) {
    return either<A>(kFormula == 1, with_slopes, z);
  }

  template <class A, class V>
  static JC_SHARED_BY_OPS Results<V, 2> either(bool far, bool with_slopes, const Complex<V>& z) {
    const Reflected<V> r(z);
    const GammaParts<A> parts = gamma_parts<A>(far, r, false, with_slopes);
    // The factor's logarithm must have the sum of its terms' angles, which the principal value
    // misses by whole turns. An estimate within 3 of the sum picks those: each of w + 1 ... w + 7
    // has about the angle of w + 4, and the last term's angle is between 0 and pi/2 on the right,
    // and between -pi and 0 on the left.
    const V shift = far ? V(0) : r.w.im * rough_reciprocal(r.w.re + r.w.im + 4) * (7 * kHalfPi);
    Complex<A> of_factor = complex_log(parts.factor);
    of_factor.im = unwound(of_factor.im, shift + select(r.left, V(-kHalfPi), V(kHalfPi / 2)));
    Complex<A> sum = parts.log - times_power_of_two(of_factor, V(1 / kLogUnit));
    const A half_turns = as<A>(exact_sum(parts.integer, V(1)));
    const A turned = sum.im - constant<Pi, A>() * times_power_of_two(half_turns, V(1 / kLogUnit));
    sum = select(r.left, Complex<A>{-sum.re, turned}, sum);
    Complex<V> value = rounded(sum) * V(kLogUnit);

    value = beside_zero<LogGammaAtOne, A>(Complex<V>{z.re - 1, z.im}, value);
    value = beside_zero<LogGammaAtTwo, A>(Complex<V>{z.re - 2, z.im}, value);
    value.im = select(z.re == kInfinity, V(kInfinity), value.im);
    value.im = select((z.im == 0) & !r.left, V(0), value.im);
    const Complex<V> slope = with_slopes ? finished_digamma(z, parts.digamma) : value;
    return {select(is_pole(z), Complex<V>{kInfinity, kNaN}, value), slope};
  }

  template <class Series, class A, class V>
  static JC_INLINE Complex<V> beside_zero(Complex<V> offset, Complex<V> otherwise) {
    const MaskOf<V> near = norm(offset) < 0.0625;
    if (!any(near)) return otherwise;
    const Complex<A> t = as<A>(offset);
    return select(near, rounded(sum_of<Series, A>(t) * t) + 0, otherwise);
  }

  template <class A, class V>
  static JC_SHARED_BY_OPS Complex<V> finished_digamma(const Complex<V>& z,
                                                      const WithExponent<A>& sum) {
    Complex<V> value = rounded(sum);
    value = {select(has_inf(z), V(kInfinity), value.re),
             select((z.im == 0) | (is_inf(z.re) & is_finite(z.im)), V(0), value.im)};
    return select(is_pole(z) | (z.re == -kInfinity), at_pole(z, -z.re), value);
  }
};

// gamma to the power 1 or -1. At a pole of gamma, the factor and digamma have equally huge
// exponents. So 1 / gamma comes out as 0, and its slope -digamma / gamma as finite.
template <class A, class V>
JC_SHARED_BY_OPS Results<V, 2> gamma_to_the(int power, bool far, bool with_slopes,
                                            const Complex<V>& z) {
  const Reflected<V> r(z);
  const GammaParts<A> parts = gamma_parts<A>(far, r, far, with_slopes);
  const MaskOf<V> rising = power > 0 ? !r.left : r.left;
  const V unit = select(rising, V(kLogUnit), V(-kLogUnit));
  WithExponent<A> gamma = complex_exp(times_power_of_two(normalised(parts.log), unit)) *
                          select(rising, reciprocal(parts.factor), parts.factor);
  const MaskOf<V> even = half(parts.integer) == round(half(parts.integer));
  gamma.fraction = negate_if(r.left & even, conj_if(r.left, gamma.fraction));

  const auto finished = [&](const WithExponent<A>& sum) JC_INLINE_LAMBDA {
    Complex<V> value = rounded(sum);
    value = select(has_inf(z) & has_inf(value), Complex<V>{kInfinity, kNaN}, value);
    value.im = select(z.im == 0, V(0), value.im);
    const MaskOf<V> no_limit = is_inf(z.re) & (is_inf(z.im) | (r.left & (z.im == 0)));
    return declined_where(no_limit, value);
  };
  const Complex<V> value = finished(gamma);
  if (!with_slopes) return {value, value};
  gamma.fraction = times_power_of_two(gamma.fraction, V(power));
  return {value, finished(gamma * parts.digamma)};
}

// Far out the phase has up to 2^40 turns, which takes double words for complex64 too.
template <class A, int kFormula>
using ForGamma = std::conditional_t<kFormula == 1, Dw<LanesOf<A>>, A>;

// The exponential of Stirling's series, over GammaParts' factor. The slope is gamma digamma.
// Worst of gamma in complex64: 0.66 at 0.30818614-59.444j
// Worst of gamma in complex128: 0.64 at 0.8961245005650428-5.165036861690662j
// Bits of gamma: d94cfbe01b8e2795 41965aee8eff1766
struct Gamma : GammaOpWithAxis<-256, 256> {
  template <class A, class V>
  static JC_INLINE Results<V, 2> evaluate(Formula<2>, bool with_slopes, Complex<V> z) {
    return real_gamma_to_the<A>(1, z.re, with_slopes);
  }

  template <class A, int kFormula, class V>
  static JC_INLINE Results<V, 2> evaluate(Formula<kFormula>, bool with_slopes, Complex<V> z) {
    return select(is_pole(z), Results<V, 2>{at_pole(z, z.re), at_pole(z, V(-1))},
                  gamma_to_the<ForGamma<A, kFormula>>(1, kFormula == 1, with_slopes, z));
  }
};

// 1 / gamma, formed directly so that it is right where gamma overflows. The slope is
// -digamma / gamma.
// Worst of rgamma in complex64: 0.68 at -2.1874988-1.2529371j
// Worst of rgamma in complex128: 0.59 at -71.17377595264601-5.788350181571644j
// Bits of rgamma: 4fab6832d737bd97 d36b783977e60ec6
struct Rgamma : GammaOpWithAxis<-256, 256> {
  template <class A, class V>
  static JC_INLINE Results<V, 2> evaluate(Formula<2>, bool with_slopes, Complex<V> z) {
    return real_gamma_to_the<A>(-1, z.re, with_slopes);
  }

  template <class A, int kFormula, class V>
  static JC_INLINE Results<V, 2> evaluate(Formula<kFormula>, bool with_slopes, Complex<V> z) {
    const Results<V, 2> r = gamma_to_the<ForGamma<A, kFormula>>(-1, kFormula == 1, with_slopes, z);
    const V zero = select(z.re == 0, z.re, V(0));
    return {{select(is_pole(z) & is_finite(z.re), zero, r[0].re), r[0].im}, r[1]};
  }
};

// By the formulas at the top of this file. Python takes its derivative from polygamma.
// Worst of digamma in complex64: 0.65 at 1.8294464+0.39653865j
// Worst of digamma in complex128: 0.66 at 0.006957208250329753-0.0070904176168144935j
// Bits of digamma: 88a53d7695bfdd48 c516bd5b51b9529d
struct Digamma : GammaOpWithAxis<-kRealGammaEnd, kRealGammaEnd> {
  static constexpr int kSlopes = 0;

  template <class A, class V>
  static JC_INLINE Results<V, 1> evaluate(Formula<2>, bool, Complex<V> z) {
    return {{rounded(real_gamma<A>(z.re, false, true).digamma), 0}};
  }

  template <class A, int kFormula, class V>
  static JC_INLINE Results<V, 1> evaluate(Formula<kFormula>, bool, Complex<V> z) {
    const Reflected<V> r(z);
    Trigonometric<A> trig;
    if (any(r.left)) trig = trigonometric<A>(r.w, true);
    const Stirling<A> s = stirling<A>(kFormula == 1, r.w, false, true);
    return {Loggamma::finished_digamma(z, digamma_from(r, s, trig))};
  }
};

// For 1 <= n <= kHighest, so that the public orders, up to 8, have 8 derivatives. With s = n + 1:
//
//   polygamma(n, w)  = (-1)^s n! (the sum of (w + k)^-s over k >= 0)
//   polygamma(n, -w) = n! (the sum over all integers k - the sum over k >= 1)
//
// The first few terms are added one by one, and the rest by the Euler-Maclaurin formula. The sum
// over all integers is a derivative of cot(pi w).
// Worst of polygamma[8] in complex64: 0.69 at 120.14007+395.94736j
// Worst of polygamma[1] in complex128: 0.97 at 2.7871507198393435e+307+2.9519410907122094e+307j
// Bits of polygamma: 426e8ac0a33ad650 b3baf046b40fc6bc
struct Polygamma : GammaOp {
  using OperandKinds = Kinds<kComplex, kInteger>;
  static constexpr int kSlopes = 0, kHighest = 16;

  template <class A, int kFormula, class V>
  static JC_INLINE Results<V, 1> evaluate(Formula<kFormula>, bool, Complex<V> z, V order) {
    Complex<V> value{kNaN, kNaN};
    // The lanes have one order, in every call that Python makes.
#if defined(__CUDA_ARCH__)
#pragma unroll 1  // or nvcc compiles every order by itself
#endif
    for (int n = 1; n <= kHighest; ++n) {
      if (any(order == n)) value = select(order == n, of_order<A>(n, kFormula == 1, z), value);
    }
    return {value};
  }

  template <class A, class V>
  static JC_SHARED_BY_OPS Complex<V> of_order(int n, bool far, const Complex<V>& z) {
    const Reflected<V> r(z);
    const WithExponent<V> w = split_divisor(Complex<V>{abs(z.re), z.im});
    const WithExponent<A> over_w{reciprocal(as<A>(w.fraction)), -w.k};
    WithExponent<A> pole{raised(over_w.fraction, n + 1), over_w.k * (n + 1)};
    if (any(r.left)) pole = select(r.left, cotangent_derivative<A>(n, r.w), pole);

    WithExponent<A> sum = far ? tail(n, over_w) : shifted_sum<A>(n, unless_tiny(r.w));
    // `sum` is over k >= 1. `pole` is the term k = 0 on the right, and the sum over all k on the
    // left.
    sum.fraction = negate_if(r.left, sum.fraction);
    sum = sum + pole;
    double factorial = 1;
    for (int k = 2; k <= n; ++k) factorial *= k;
    sum.fraction = sum.fraction * select(r.left, V(factorial), V(n % 2 ? factorial : -factorial));
    Complex<V> value = conj_if(r.left, rounded(sum));
    value.im = select(z.im == 0, V(0), value.im);
    value = select(is_pole(z), Complex<V>{n % 2 ? kInfinity : -kInfinity, kNaN}, value);
    return declined_where(z.re == -kInfinity, value);
  }

  template <class A>
  static JC_SHARED_BY_OPS Complex<A> raised(const Complex<A>& z, int n) {
    int bit = kHighest;
    while (bit > n) bit /= 2;
    Complex<A> power = z;
    while (bit /= 2) {
      power = power * power;
      if (n & bit) power = power * z;
    }
    return power;
  }

  // The sum of (a + k)^-(n+1) from k = 1, for a large a. By the Euler-Maclaurin formula it is
  //   a^-n (1/n - 1/2a + the sum of B[2j] (n + 1) ... (n + 2j - 1) / ((2j)! a^2j) from j = 1).
  template <class A, class V = LanesOf<A>>
  static JC_SHARED_BY_OPS WithExponent<A> tail(int n, const WithExponent<A>& over_a) {
    const Complex<A> small = times_power_of_two(over_a.fraction, power_unless_tiny(over_a.k));
    const Complex<V> small2 = top_word(small) * top_word(small);
    const Term* ratios = terms_of<BernoulliRatios>();
    Complex<V> series{0, 0};
    for (int k = kHasTwoWords<A> ? 18 : 9; k > 0; --k) {
      series = multiply_add(series, small2 * V((n + 2 * k) * (n + 2 * k + 1)), V(ratios[k - 1].hi));
    }
    Complex<A> sum = times_power_of_two(small, V(-0.5)) + as<A>(series * (small2 * V(n + 1)));
    sum.re = sum.re + reciprocal(as<A>(V(n)));
    return {sum * raised(over_a.fraction, n), over_a.k * n};
  }

  template <class A, class V>
  static JC_INLINE WithExponent<A> shifted_sum(int n, const Complex<V>& w) {
    const int shift = (kHasTwoWords<A> ? 8 : 5) + n / 2;
    Complex<A> sum = as<A>(Complex<V>{0, 0}), over = sum;
    for (int k = 1; k <= shift; ++k) {
      over = reciprocal(as<A>(w) + k);
      sum = sum + raised(over, n + 1);
    }
    return {sum + tail(n, WithExponent<A>{over, 0}).fraction, 0};
  }

  // The sum of (w + k)^-(n+1) over all integers k. It is a polynomial in csc^2(pi w), and for an
  // even n has a further factor cot(pi w).
  template <class A, class V>
  static JC_INLINE WithExponent<A> cotangent_derivative(int n, const Complex<V>& w) {
    const Trigonometric<A> trig = trigonometric<A>(w, n % 2 == 0);
    const Complex<A> over_sine = reciprocal(trig.sine);
    const Complex<A> fraction = over_sine * over_sine * trig.decay.fraction();
    const V k = trig.decay.k + 2;
    const int count = (n + 1) / 2;
    Complex<A> sum =
        fraction * horner(terms_of<CotangentDerivatives>() + kHighest / 2 * (n - 1), count, count,
                          times_power_of_two(fraction, power_of_two(max(k, -200))));
    if (n % 2 == 0) sum = sum * trig.cotangent;
    return {sum, select(trig.y > 450, V(-0x1p30), fma(trig.lift, n + 1, k))};
  }
};

}  // namespace jaxcomplex::JC_TARGET
