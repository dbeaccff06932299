// exp, expm1, and the hyperbolic and circular functions. The power of two in exp(x) is applied
// last, so that nothing overflows or underflows before the result does.
#pragma once

#include "xla_kernels/math/real/exp.h"
#include "xla_kernels/math/real/trig.h"
#include "xla_kernels/math/symmetry.h"

namespace jaxcomplex::JC_TARGET {

// For y >= 0. The square of a tiny angle would underflow, and a huge float has too few digits to be
// reduced.
template <class V>
JC_INLINE MaskOf<V> ordinary_angle(V y) {
  return not_tiny<2>(y) & (y < kAngleLimit<V>);
}

// In sinh x, a tiny x is squared too. An infinite one is clamped like any large one.
template <class V>
JC_INLINE MaskOf<V> ordinary_for_sinh(Complex<V> z) {
  return ordinary_angle(z.im) & not_tiny<2>(abs(z.re)) & (z.re == z.re);
}

// An x below this is *faint*. In exp x it would only make subnormals, which are slow, so it is
// replaced by 0. It is negligible even beside the distance from an ordinary angle to a half turn.
template <class V>
constexpr double kFaint = kTwoTo<kIsDouble<V> ? -kRange<V, 2> : -2 * kSlight<V> - 2>;

template <class V>
JC_INLINE MaskOf<V> ordinary_for_exp(Complex<V> z) {
  return ordinary_angle(z.im) & zero_or_above(abs(z.re), kFaint<V>) & (z.re == z.re);
}

// exp and expm1 are so cheap in jax.numpy that a slower tier would lose to it, so their formula
// takes most tiny parts itself. A faint x counts as 0, and a tiny y is its own sine. Only a y whose
// product with a low word would underflow is left out.
template <class V>
JC_INLINE MaskOf<V> ordinary_or_tiny(Complex<V> z) {
  return zero_or_above(z.im, kTwoTo<kPrecision<V> + 2 - V::kBias>) &
         (z.im < kAngleLimit<V>)&(z.re == z.re);
}

template <class V, Accuracy kAccuracy>
struct ExpCore {
  MaskOf<V> faint_x, tiny_y;
  Exponential<V> x;
  SinCos<V> y;

  JC_INLINE explicit ExpCore(Complex<V> z)
      : faint_x(abs(z.re) < kFaint<V>),
        tiny_y(z.im < kTwoTo<-kRange<V, 2>>),
        x(exponential<kAccuracy>(select(faint_x, V(0), z.re))),
        y(sin_cos<kAccuracy>(reduce_angle(select(tiny_y, V(0), z.im)))) {
    y.sin.hi = select(tiny_y, z.im, y.sin.hi);
  }

  JC_INLINE Complex<V> exp() const {
    const Dw<V> size = x.fraction();
    return scale(Complex<V>{rounded_product(size, y.cos), rounded_product(size, y.sin)}, x.k);
  }
};

template <class V>
JC_INLINE ScaledInput<V> scaled_input_for_exp(Complex<V> z) {
  ScaledInput<V> s = ScaledInput<V>::lifted(z);
  s.z.re = select(abs(z.re) < kFaint<V>, V(0), z.re);
  return s;
}

// Whether exp(x) times a lifted sine could overflow, where the true result may not.
template <class V>
JC_INLINE MaskOf<V> overflows_if_lifted(V x) {
  return (x > 0.69 * V::kBias) & (x < 2.8 * V::kBias);
}

template <class V>
JC_INLINE MaskOf<V> has_no_phase(Complex<V> z) {
  return is_nan(z.re) | !is_finite(z.im);
}

// The imaginary part beside a NaN: zero on the real axis.
template <class V>
JC_INLINE V zero_if_real(Complex<V> z) {
  return nan_unless(z.im == 0, 0);
}

// exp(x) (cos y + i sin y).
//
// Budget: 0.5 for the last rounding, and one standard function for each factor.
// Ordinary: see ordinary_or_tiny.
// Worst of exp in complex64: 0.75 at -86.4177-3.545231j
// Worst of exp in complex128: 0.75 at -708.4684231848499+2.162900013656537j
// Bits of exp: 8c7407721c647941 0e67cc22581f6819
struct Exp : Mirrored {
  static constexpr int kSlopes = 0;  // the slope is the value

  template <class V>
  static JC_INLINE MaskOf<V> ordinary(Complex<V> z) {
    return ordinary_or_tiny(z);
  }

  template <class V>
  static JC_INLINE Results<V, 1> evaluate(Complex<V> z) {
    return {ExpCore<V, Accuracy::kStandard>(z).exp()};
  }

  template <class V, class Call>
  static JC_INLINE Results<V, 1> rescaled(Complex<V> z, Call op) {
    const ScaledInput<V> s = scaled_input_for_exp(z);
    return {s.mirrored(op(declined_where(overflows_if_lifted(z.re), s.z))[0])};
  }

  template <class V>
  static JC_INLINE Special<V> special(Complex<V> z) {
    const V re = select(z.re == -kInfinity, V(0), nan_unless(is_inf(z.re), kInfinity));
    return where(has_no_phase(z), {re, nan_unless((z.im == 0) | (z.re == -kInfinity), 0)});
  }
};

// Re expm1(z) = expm1(x) cos y - (1 - cos y), which cancels only along exp(x) cos y = 1. High
// accuracy keeps it within 1 ULP until it is 1/16 of the imaginary part.
template <class V>
struct Expm1Core : ExpCore<V, Accuracy::kHigh> {
  using Base = ExpCore<V, Accuracy::kHigh>;
  using Base::x, Base::y;

  JC_INLINE explicit Expm1Core(Complex<V> z) : Base(z) {}

  // A power of two past this makes the 1 negligible beside any cosine, and is applied last.
  JC_INLINE V early_k() const { return min(x.k, 3 * kPrecision<V>); }
  JC_INLINE V late_k() const { return x.k - early_k(); }
  // Over 2^late_k.
  JC_INLINE Dw<V> real_part() const {
    return Exponential<V>{early_k(), x.excess}.minus_one() * y.cos - y.one_minus_cos();
  }
};

// Budget: 0.5 for the last rounding, and high-accuracy functions whose errors the cancellation
// amplifies up to 16 times. Past that the bound is in norm.
// Ordinary: as for exp.
// Worst of expm1 in complex64: 0.75 at -87.47046-3.95599j
// Worst of expm1 in complex128: 0.75 at -707.5143337781528-0.37685139545295154j
// Bits of expm1: fe495effd5ccbd92 03241ffbb42915dd
struct Expm1 : Mirrored {
  template <class V>
  static JC_INLINE MaskOf<V> ordinary(Complex<V> z) {
    return ordinary_or_tiny(z);
  }

  template <class V>
  static JC_INLINE Results<V, 2> evaluate(Complex<V> z) {
    const Expm1Core<V> core(z);
    const Complex<V> exp = core.exp();
    // Near 0 the real part is x - y^2 / 2, so what the core left out counts again.
    const V y = select(core.faint_x & core.tiny_y, z.im, V(0));
    const V left_out = fnma(y * 0.5, y, select(core.faint_x, z.re, V(0)));
    const V re = rounded(plus_low(core.real_part(), left_out));
    return {{scale(re, core.late_k()), exp.im}, exp};
  }

  template <class V, class Call>
  static JC_INLINE Results<V, 2> rescaled(Complex<V> z, Call op) {
    const ScaledInput<V> s = scaled_input_for_exp(z);
    const Results<V, 2> r = op(declined_where(overflows_if_lifted(z.re), s.z));
    // For a slight x the real part is x - y^2 / 2, with the given y and not the lifted one.
    const V re = select(abs(z.re) < kTwoTo<-kSlight<V>>, fnma(z.im * 0.5, z.im, z.re), r[0].re);
    return {{re, s.mirrored(r[0]).im}, s.mirrored(r[1])};
  }

  template <class V>
  static JC_INLINE Special<V> special(Complex<V> z) {
    const Complex<V> exp = Exp::special(z).results[0];
    return where(has_no_phase(z), {exp.re - 1, exp.im}, exp);
  }
};

// sinh z = sinh x cos y + i cosh x sin y, with cosh z = cosh x cos y + i sinh x sin y for its
// slope.
//
// Budget: 0.5 for the last rounding, and one standard function for each factor. Nothing is added.
// Ordinary: sinh x sin y is a product of two magnitudes.
// Worst of sinh in complex64: 0.75 at 0.12529217+6.466798e-39j
// Worst of sinh in complex128: 0.75 at -1.24913193716018e-308+5.774903965597853e+220j
// Bits of sinh: 0a96e652f6f3c6f5 0b94bccb869d98e8
struct Sinh : Odd {
  template <class V>
  static JC_INLINE MaskOf<V> ordinary(Complex<V> z) {
    return ordinary_for_sinh(z);
  }

  template <class V>
  static JC_SHARED_WHEN_COLD Results<V, 2> evaluate(Complex<V> z) {
    const Hyperbolic<V> x = hyperbolic(z.re);
    const SinCos<V> y = sin_cos(reduce_angle(z.im));
    return {
        scale(Complex<V>{signed_product(x.sinh, y.cos), rounded_product(x.cosh, y.sin)}, x.k - 1),
        scale(Complex<V>{rounded_product(x.cosh, y.cos), signed_product(x.sinh, y.sin)}, x.k - 1)};
  }

  template <class V, class Call>
  static JC_INLINE Results<V, 2> rescaled(Complex<V> z, Call op) {
    const auto s = ScaledInput<V>::lifted(z);
    const Results<V, 2> r = op(declined_where(overflows_if_lifted(abs(z.re)), s.z));
    return {s.odd(r[0]), s.even(r[1])};
  }

  template <class V>
  static JC_INLINE Special<V> special(Complex<V> z) {
    const V re = select((z.re == 0) | is_inf(z.re), z.re, V(kNaN));
    const Complex<V> slope{nan_unless(is_inf(z.re), kInfinity),
                           nan_unless((z.re == 0) | (z.im == 0), 0)};
    return where(has_no_phase(z), {re, zero_if_real(z)}, slope);
  }
};

// For the op whose value is G's slope, and whose slope is G's value but for the sign.
template <class G, class V, class Call>
JC_INLINE Results<V, 2> rescaled_exchanged(Complex<V> z, Call op) {
  const Results<V, 2> r = G::rescaled(z, [&](Complex<V> w) JC_INLINE_LAMBDA {
    const Results<V, 2> own = op(w);
    return Results<V, 2>{own[1], own[0]};
  });
  return {r[1], r[0]};
}

// Sinh's value and slope, exchanged. It has that budget and range.
// Worst of cosh in complex64: 0.76 at 8.799175e-39+0.77994615j
// Worst of cosh in complex128: 0.75 at 2.6178155957063634e-308+0.7579298364989491j
// Bits of cosh: f5160dc8b7fb33d3 cc97cc56452b3da0
struct Cosh : Sinh {
  template <class F, class R, class X>
  static JC_INLINE R unfold(const R& r, const X& x) {
    return Even::unfold<F>(R{r[1], r[0]}, x);
  }
  template <class V, class Call>
  static JC_INLINE Results<V, 2> rescaled(Complex<V> z, Call op) {
    return rescaled_exchanged<Sinh>(z, op);
  }
};

// -i sinh(iz), with Sinh's budget and range.
// Worst of sin in complex64: 0.76 at 0.8280888+1.3952975e-38j
// Worst of sin in complex128: 0.75 at -1.6208811138900288-3.349074515742444e-307j
// Bits of sin: 8faafcaab09bb968 d896406afad02ea5
using Sin = Rotated<Sinh>;

// The slope of Sin, with that budget and range.
// Worst of cos in complex64: 0.75 at 40.49988-1.9765291e-38j
// Worst of cos in complex128: 0.75 at -6.778142334436906e-308-0.18433746702218812j
// Bits of cos: b3e3f1649fefb15c 7160df383e0da4e1
struct Cos : Sin {
  template <class F, class R, class X>
  static JC_INLINE R unfold(const R& r, const X& x) {
    const R sin = Sin::unfold<F>(r, x);
    return {sin[1], -sin[0]};
  }
  template <class V, class Call>
  static JC_INLINE Results<V, 2> rescaled(Complex<V> z, Call op) {
    return rescaled_exchanged<Sin>(z, op);
  }
};

// tanh z = (sinh x cosh x + i sin y cos y) / |cosh z|^2, and |cosh z|^2 = sinh^2 x + cos^2 y has
// no cancellation at the poles.
template <class V>
struct TanhCore {
  Hyperbolic<V> x;
  SinCos<V> y;
  Dw<V> inverse_norm;  // 4^(k-1) / |cosh z|^2

  // Results scale with exp(-2x), so x stops at half the limit.
  JC_INLINE explicit TanhCore(Complex<V> z)
      : x(hyperbolic(min(z.re, kExpLimit<V> / 2))),
        y(sin_cos(reduce_angle(z.im))),
        inverse_norm(reciprocal(square(x.sinh) + times_power_of_two(square(y.cos), x.decay * 4))) {}

  JC_INLINE V falloff() const { return fma(x.k, -2, 2); }
  JC_INLINE Complex<V> tanh() const {
    return {rounded_product(x.sinh * x.cosh, inverse_norm),
            scale(rounded_product(y.sin * y.cos, inverse_norm), falloff())};
  }
  // cosh z over 2^(k-1).
  JC_INLINE Complex<Dw<V>> cosh() const { return {x.cosh * y.cos, x.sinh * y.sin}; }
};

// Budget: 0.5 for the last rounding, two standard functions above, and a square of one below.
// Ordinary: sinh^2 x is a product of two magnitudes. No float is near enough to a pole to matter.
// Worst of tanh in complex64: 0.77 at 3.569941e-39-60.554432j
// Worst of tanh in complex128: 0.76 at -354.7345760956515+2.360250220469558j
// Bits of tanh: 5a0eefe32e9724d2 9689112d9b15ef66
struct Tanh : Odd {
  template <class V>
  static JC_INLINE MaskOf<V> ordinary(Complex<V> z) {
    return ordinary_for_sinh(z);
  }

  // The slope is 1 / cosh^2 z: 1 - tanh^2 z would cancel.
  template <class V>
  static JC_SHARED_WHEN_COLD Results<V, 2> evaluate(Complex<V> z) {
    const TanhCore<V> core(z);
    return {core.tanh(),
            scale(rounded(square(conj(core.cosh()) * core.inverse_norm)), core.falloff())};
  }

  template <class V, class Call>
  static JC_INLINE Results<V, 2> rescaled(Complex<V> z, Call op) {
    const auto s = ScaledInput<V>::lifted(z);
    const Results<V, 2> r = op(s.z);
    // For a tiny x the real part is x / cos^2 y. If it is this large, cos y is so small that the
    // lifted x^2 is no longer slight beside its square.
    const MaskOf<V> near_pole = (s.lift.re > 0) & (abs(r[0].re) > 0.25);
    return {declined_where(near_pole, s.odd(r[0])), s.even(r[1])};
  }

  template <class V>
  static JC_INLINE Special<V> special(Complex<V> z) {
    return where(has_no_phase(z) & is_inf(z.re), {1, 0}, {0, 0}) |
           where(has_no_phase(z), {nan_unless(z.re == 0, 0), zero_if_real(z)});
  }
};

// -i tanh(iz), with Tanh's budget and range.
// Worst of tan in complex64: 0.77 at 1-2.670265e-39j
// Worst of tan in complex128: 0.75 at 0.6786801521017249-354.6783073132931j
// Bits of tan: 2ba2e58cdaf2f157 4875c5341285ca45
using Tan = Rotated<Tanh>;

}  // namespace jaxcomplex::JC_TARGET
