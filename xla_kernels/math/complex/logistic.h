// sigmoid, softplus and logaddexp, all from 1 + exp(z) in the left half-plane.
//
// With q = exp(x) <= 1 and m = 1 - q, its real part is m + q (1 + cos y) and its squared modulus
// m^2 + 2q (1 + cos y). No term is negative, so the poles at odd multiples of i pi cost nothing.
#pragma once

#include "xla_kernels/math/complex/exponentials.h"
#include "xla_kernels/math/real/atan2.h"
#include "xla_kernels/math/real/log.h"

namespace jaxcomplex::JC_TARGET {

template <class V, Accuracy kAccuracy = Accuracy::kStandard>
struct LogisticCore {
  Exponential<V> x;
  SinCos<V> y;
  Dw<V> q;  // raised if negligible
  Dw<V> one_plus_q_cos, q_plus_cos, norm;

  template <class A>
  JC_INLINE LogisticCore(A re, A im)
      : x(exponential<kAccuracy>(re)), y(sin_cos<kAccuracy>(reduce_angle(im))) {
    q = times_power_of_two(x.fraction(), power_of_two(x.bounded_k()));
    const Dw<V> m = -x.minus_one(), lift = q * y.one_plus_cos();
    one_plus_q_cos = m + lift;
    q_plus_cos = normalised(y.one_plus_cos() - m);
    norm = square(m) + twice(lift);
  }

  // sigmoid(z) over 2^k.
  JC_INLINE Complex<Dw<V>> scaled_low() const {
    return Complex<Dw<V>>{q_plus_cos, y.sin} * (x.fraction() * reciprocal(norm));
  }
  // sigmoid(z) and sigmoid(-z), which add up to 1.
  JC_INLINE Complex<V> low() const { return scale(rounded(scaled_low()), x.k); }
  JC_INLINE Complex<V> high() const {
    return {rounded_product(one_plus_q_cos, reciprocal(norm)), -low().im};
  }
  // sigmoid(z), or sigmoid(-conj z) where `right`.
  JC_INLINE Complex<V> sigmoid(MaskOf<V> right) const { return select(right, conj(high()), low()); }

  // log |1 + exp z| = log1p(q (q + 2 cos y)) / 2. Near a pole that would cancel, and it is
  // log(norm) / 2. Where a negligible q was raised, the result is proportional to q, and the caller
  // multiplies it by 2^shortfall.
  JC_INLINE Dw<V> log_modulus() const {
    const MaskOf<V> near_pole = norm.hi < 0.5;
    return half_log<kAccuracy>(reduce_log(select(near_pole, V(0), V(1)),
                                          select(near_pole, norm, q * (q_plus_cos + y.cos))));
  }
  JC_INLINE V shortfall() const { return x.k - x.bounded_k(); }
};

template <class V, class Call>
JC_INLINE Results<V, 2> rescaled_logistic(Complex<V> z, Call op) {
  const ScaledInput<V> s = scaled_input_for_exp(z);
  const Results<V, 2> r = op(s.z);
  return {s.mirrored(r[0]), s.mirrored(r[1])};
}

// Budget, in norm: 0.71 for rounding both parts, and standard functions in sums that do not cancel.
// Ordinary: as for exp.
// Worst of sigmoid in complex64: 1.03 at -87.165344+87.171074j
// Worst of sigmoid in complex128: 0.95 at -708.1369669298675+3.8978347925421915j
// Bits of sigmoid: 2fb68951712ce5cf 6a8271a0ddd02e68
struct Sigmoid : Mirrored {
  template <class V>
  static JC_INLINE MaskOf<V> ordinary(Complex<V> z) {
    return ordinary_for_exp(z);
  }

  // The slope is sigmoid(z) sigmoid(-z): with 1 - sigmoid(z) it would cancel.
  template <class V>
  static JC_INLINE Results<V, 2> evaluate(Complex<V> z) {
    const LogisticCore<V> core(-abs(z.re), z.im);
    const Complex<Dw<V>> high =
        Complex<Dw<V>>{core.one_plus_q_cos, -(core.q * core.y.sin)} * reciprocal(core.norm);
    const Complex<V> slope = scale(rounded(inline_product(core.scaled_low(), high)), core.x.k);
    return {core.sigmoid(z.re > 0), select(z.re > 0, conj(slope), slope)};
  }

  template <class V, class Call>
  static JC_INLINE Results<V, 2> rescaled(Complex<V> z, Call op) {
    return rescaled_logistic(z, op);
  }

  template <class V>
  static JC_INLINE Special<V> special(Complex<V> z) {
    return where(has_no_phase(z) & is_inf(z.re), {select(z.re > 0, V(1), V(0)), 0}, {0, 0}) |
           where(has_no_phase(z), {kNaN, zero_if_real(z)});
  }
};

// Budget, in norm: as for sigmoid, and then the standard log and atan2.
// Ordinary: as for sigmoid, and x finite, since it is added to a double word.
// Worst of softplus in complex64: 1.03 at -87.165344+87.171074j
// Worst of softplus in complex128: 0.95 at -708.1369669298675+3.8978347925421915j
// Bits of softplus: 1da411b9e3b43e26 f6117a4560e786c4
struct Softplus : Mirrored {
  template <class V>
  static JC_INLINE MaskOf<V> ordinary(Complex<V> z) {
    return ordinary_for_exp(z) & (z.re < kInfinity);
  }

  // On the right, 1 + exp z = exp(x) (exp(-x) + cos y + i sin y).
  template <class V>
  static JC_INLINE Results<V, 2> evaluate(Complex<V> z) {
    const LogisticCore<V> core(-abs(z.re), z.im);
    const MaskOf<V> right = z.re > 0;
    const Dw<V> sin = abs(core.y.sin);
    const V angle = rounded(upper_angle(select(right, sin, core.q * sin),
                                        select(right, core.q_plus_cos, core.one_plus_q_cos)));
    const Complex<V> value{rounded(core.log_modulus() + max(z.re, 0)),
                           times_sign(angle, core.y.sin.hi)};
    return {scale(value, select(right, V(0), core.shortfall())), core.sigmoid(right)};
  }

  template <class V, class Call>
  static JC_INLINE Results<V, 2> rescaled(Complex<V> z, Call op) {
    return rescaled_logistic(z, op);
  }

  template <class V>
  static JC_INLINE Special<V> special(Complex<V> z) {
    return where(has_no_phase(z) & (z.re == -kInfinity), {0, 0}, {0, 0}) | Exp::special(z);
  }
};

// The angle, brought into [-pi, pi].
template <class V>
JC_INLINE V principal_angle(Angle<V> start, Dw<V> turn) {
  const Dw<V> half_pi = constant<HalfPi, Dw<V>>(), rest = normalised(start.r + turn);
  const V n = modulo_four(start.n()), whole_turn = with_sign(V(4), fma(n, half_pi.hi, rest.hi));
  // The half turn comes off n first: next to the cut, adding pi would round the side away.
  const V overshoot = times_sign(rounded(half_pi * fnma(whole_turn, 0.5, n) + rest), whole_turn);
  return rounded(half_pi * select(overshoot > 0, n - whole_turn, n) + rest);
}

// top + softplus(bottom - top), with the difference exact, where top has the larger real part.
//
// Budget, in norm: 0.71 for rounding both parts, and high-accuracy functions, whose errors grow up
// to 32 times as top cancels. Past that the bound is absolute.
// Ordinary: the difference of the angles needs no Payne-Hanek reduction, and adding top cannot
// overflow.
// Worst of logaddexp in complex64: 0.70 at -1.3544359-0.9350803j, -1.1348383+2.2065125j
// Worst of logaddexp in complex128: 0.70 at -2.614059496232611+0.009136168163501j,
//     -1.6245551715978428+3.1507288217532943j
// Bits of logaddexp: 1596bce8758ed369 0f51cf60e9e4456d
struct Logaddexp : Op {
  using OperandKinds = Kinds<kComplex, kComplex>;
  static constexpr int kSlopes = 2;

  template <class V>
  static JC_INLINE MaskOf<V> ordinary(Complex<V> z, Complex<V> w) {
    constexpr double kAngles = kModerateAngle<V>, kTop = kTwoTo<V::kBias - 2>;
    return (abs(z.im) + abs(w.im) < kAngles) & (abs(max(z.re, w.re)) < kTop) & (z.re == z.re);
  }

  template <class V>
  static JC_INLINE Results<V, 3> evaluate(Complex<V> z, Complex<V> w) {
    // Ties go by the imaginary part, so that the order of the operands does not change the bits.
    const MaskOf<V> swap = (w.re > z.re) | ((w.re == z.re) & (w.im > z.im));
    const Complex<V> top = select(swap, w, z), bottom = select(swap, z, w);
    const LogisticCore<V, Accuracy::kHigh> core(exact_sum(bottom.re, -top.re),
                                                exact_sum(bottom.im, -top.im));
    const Dw<V> angle =
        upper_angle<Accuracy::kHigh>(core.q * abs(core.y.sin), core.one_plus_q_cos, MaskOf<V>{});
    const Dw<V> re = scale(core.log_modulus(), core.shortfall());
    const Dw<V> im = scale(times_sign(angle, core.y.sin.hi), core.shortfall());
    const V phase = principal_angle(reduce_angle(top.im), im);
    return {{rounded(re + top.re), select(phase == 0, with_sign(phase, top.im), phase)},
            select(swap, core.low(), core.high()),
            select(swap, core.high(), core.low())};
  }

  template <class V>
  static JC_INLINE Special<V> special(Complex<V> z, Complex<V> w) {
    return where((z.re == -kInfinity) & (w.re == -kInfinity), {-kInfinity, 0}, {0.5, 0}, {0.5, 0}) |
           undefined_where(has_no_phase(z) | has_no_phase(w));
  }
};

}  // namespace jaxcomplex::JC_TARGET
