// log(cosh z), with tanh z for its slope.
#pragma once

#include "xla_kernels/math/complex/exponentials.h"
#include "xla_kernels/math/real/atan2.h"
#include "xla_kernels/math/real/log.h"

namespace jaxcomplex::JC_TARGET {

// Budget, in norm: 0.71 for rounding both parts, the standard log and atan2, and the standard
// functions in their arguments. The real part cancels only where the imaginary one is as large as
// its terms.
// Ordinary: as for tanh.
// Worst of log_cosh in complex64: 0.79 at 1.0224768e-19+5.089384e-20j
// Worst of log_cosh in complex128: 0.79 at 0.3079463487145562-0.6171843737683069j
// Bits of log_cosh: 6862dbaacebf4313 8256d426db3b0274
struct LogCosh : Even {
  template <class V>
  static JC_INLINE MaskOf<V> ordinary(Complex<V> z) {
    return ordinary_for_sinh(z);
  }

  template <class V>
  static JC_INLINE Results<V, 2> evaluate(Complex<V> z) {
    return on_branch(
        z, [](Dw<V> angle, V sign) JC_INLINE_LAMBDA { return times_sign(rounded(angle), sign); });
  }

  // `branch` gives the imaginary part from the principal one's size and sign.
  template <class V, class Branch>
  static JC_INLINE Results<V, 2> on_branch(Complex<V> z, Branch branch) {
    const TanhCore<V> core(z);
    const Hyperbolic<V>& x = core.x;
    const SinCos<V>& y = core.y;

    // |cosh z|^2 is sinh^2 x + cos^2 y, or, to keep its distance from 1, 1 + sinh^2 x - sin^2 y.
    const MaskOf<V> near_one = (x.k == 0) & !y.odd;
    const Dw<V> circular = times_power_of_two(square(select(near_one, y.sin, y.cos)),
                                              select(near_one, V(-1), x.decay));
    const LogArgument<V> norm =
        reduce_log(select(near_one, V(1), V(0)), square(half(x.sinh)) + circular);
    const V re = rounded(half_log(norm, fma(x.k, 2, exponent(norm.power))));

    const Dw<V> angle = upper_angle(x.sinh * abs(y.sin), core.cosh().re);
    const V im = branch(angle, y.sin.hi);
    const MaskOf<V> clamped = z.re > kExpLimit<V> / 2;
    return {{select(clamped, z.re - word<Ln2, V>(), re), im}, core.tanh()};
  }

  // Near 0 it is z^2 / 2.
  template <class V, class Call>
  static JC_INLINE Results<V, 2> rescaled(Complex<V> z, Call op) {
    const V common = max(-kSlightSquare<V> - order(z), 0);
    const V floor = min(order(z) + common, 0) - kSlight<V>;
    const ScaledInput<V> s(z, common, {floor, floor});
    const Results<V, 2> r = op(s.z);
    // Beside the imaginary axis the angle is proportional to x, or is pi where cos y is negative.
    const MaskOf<V> lifted = (s.lift.re > 0) & !(z.re == 0), on_cut = lifted & (abs(r[0].im) > 3);
    // The lifted x^2 must stay slight beside both cos^2 y and sin^2 y. A real part that is very
    // negative, or nearly 0, shows that one of those is too small.
    const MaskOf<V> near_zero = (abs(r[0].re) < kTwoTo<1 - kSlight<V>>)&(abs(z.im) > 1);
    const MaskOf<V> spoiled = lifted & ((r[0].re < -0.3 * kSlight<V>) | near_zero);
    const Complex<V> value =
        s.restored(r[0], 2, {0, select(z.re == 0, V(0), s.lift.re) + s.lift.im});
    const V angle = select(on_cut, times_sign(V(2 * kHalfPi), r[0].im), value.im);
    return {declined_where(spoiled, Complex<V>{value.re, angle}), s.odd(r[1], 1)};
  }

  template <class V>
  static JC_INLINE Special<V> special(Complex<V> z) {
    return where(has_no_phase(z), {nan_unless(is_inf(z.re), kInfinity), zero_if_real(z)});
  }
};

// z + log1p(exp(-2z)) - log 2 for Re z >= 0: the branch whose imaginary part is within pi/2 of y.
//
// Budget, in norm: as for the principal branch, since the turns are added before rounding.
// Ordinary: as for tanh.
// Worst of log_cosh_unwrapped in complex64: 0.85 at 3.7215347e-20+2.102583e-19j
// Worst of log_cosh_unwrapped in complex128: 0.79 at 0.3465190609507289-0.8590380858106299j
// Bits of log_cosh_unwrapped: 87e772731b445e41 7e419e4cdcf172bc
struct LogCoshUnwrapped : LogCosh {
  template <class V>
  static JC_INLINE Results<V, 2> evaluate(Complex<V> z) {
    return on_branch(z, [y = z.im](Dw<V> size, V sign) JC_INLINE_LAMBDA {
      const Dw<V> angle = times_sign(size, sign);
      const Dw<V> turn = times_power_of_two(constant<HalfPi, Dw<V>>(), V(4));
      const V per_turn = word<TwoOverPi, V>() * 0.25;
      // For a large y one word cannot count the turns, so a second counts those that it missed.
      const V most = round(y * per_turn), rest = fnma(most, turn.lo, fnma(most, turn.hi, y));
      const V more = round((rest - angle.hi) * per_turn);
      // Ordered: `most` is zero or has the larger exponent, and a turn exceeds the angle.
      return rounded(ordered_sum(ordered_sum(most, more) * turn, angle));
    });
  }

  // Beside the cut, LogCosh::rescaled sets the angle to pi, which is wrong for this branch. So
  // those elements go to the next tier.
  template <class V, class Call>
  static JC_INLINE Results<V, 2> rescaled(Complex<V> z, Call op) {
    const Results<V, 2> r = LogCosh::rescaled(z, op);
    const MaskOf<V> lifted = (order(z.re) < -kSlight<V>)&!(z.re == 0);
    return {declined_where(lifted & (abs(z.im) > 1.5), r[0]), r[1]};
  }
};

}  // namespace jaxcomplex::JC_TARGET
