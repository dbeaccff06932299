// log, log2, log10 and log1p.
#pragma once

#include "xla_kernels/math/real/atan2.h"
#include "xla_kernels/math/real/log.h"
#include "xla_kernels/math/symmetry.h"

namespace jaxcomplex::JC_TARGET {

// The angle of z in the upper half-plane. At zero, the sign of the real part picks 0 or pi.
template <class V>
JC_INLINE Dw<V> upper_angle(Complex<V> z) {
  return upper_angle(z.im, select(is_zero(z), V(1), abs(z.re)), sign_bit(z.re));
}

template <class V>
JC_INLINE Special<V> special_logarithm(Complex<V> z) {
  return where(has_nan(z), {nan_unless(has_inf(z), kInfinity), kNaN});
}

// Undoes y's lift on an angle. Beside the positive real axis the angle is proportional to y, and
// beside the other half-axes it is constant.
template <class V>
JC_INLINE V restored_angle(V angle, V x, const ScaledInput<V>& s) {
  return scale_far(angle, select(x > 0, -s.lift.im, V(0)));
}

// Base::convert turns a natural logarithm into the base's, with one rounding.
//
// Budget: |z|^2 - 1 keeps its relative accuracy on the unit circle. Each part then has one standard
// function, and 0.5 for the last rounding.
// Ordinary: the squares of both parts are exact.
// Worst of log in complex64: 0.75 at -1.3024344e-19+1j
// Worst of log in complex128: 0.75 at 3.9218702265372446e+307+0.820417650423038j
// Bits of log: 3fd66c10b1a04ab1 e80514a7b82e9384
// Worst of log2 in complex64: 0.75 at 101.1046-6.9122435e-37j
// Worst of log2 in complex128: 0.74 at 1.0351816415529166e+308-1.4439662025388218j
// Bits of log2: 5ea716f32a69ca84 1af8bd49fe7375bd
// Worst of log10 in complex64: 0.75 at 9.440048e+36-0.14083375j
// Worst of log10 in complex128: 0.72 at 3.11611313176651e-154+1j
// Bits of log10: 29b4023920ad3759 1be9078bec07b074
template <class Base>
struct Logarithm : Mirrored {
  template <class V>
  static JC_INLINE MaskOf<V> ordinary(Complex<V> z) {
    return moderate<2>(z);
  }

  template <class V>
  static JC_INLINE Results<V, 2> evaluate(Complex<V> z) {
    const V re = Base::convert(log_modulus(abs(z.re), z.im));
    const Complex<Dw<V>> slope = dw_reciprocal(z);
    return {{select(is_zero(z), V(-kInfinity), re), Base::convert(upper_angle(z))},
            {Base::convert(slope.re), Base::convert(slope.im)}};
  }

  // log z = log(scaled input) - common log 2. The first term is so much the smaller that its
  // rounding does not show.
  template <class V, class Call>
  static JC_INLINE Results<V, 2> rescaled(Complex<V> z, Call op) {
    const V size = order(z);
    const auto s = ScaledInput<V>::scaled(z, select(abs(size) > 16, -size, V(0)));
    const Results<V, 2> r = op(s.z);
    // Beside the unit circle, the real part is half the small coordinate's square.
    const V gain = select(max(abs(z.re), abs(z.im)) == 1, s.lift.re + s.lift.im, V(0));
    const Dw<V> step = Base::template log_of_two<V>();
    const V re = fnma(s.common, step.hi, fnma(s.common, step.lo, scale_far(r[0].re, gain * -2)));
    return {{select(size == kInfiniteOrder, V(kInfinity), re), restored_angle(r[0].im, z.re, s)},
            s.odd(r[1], -1)};
  }

  template <class V>
  static JC_INLINE Special<V> special(Complex<V> z) {
    return special_logarithm(z);
  }
};

struct NaturalBase {
  template <class V>
  static JC_INLINE V convert(Dw<V> x) {
    return rounded(x);
  }
  template <class V>
  static JC_INLINE Dw<V> log_of_two() {
    return constant<Ln2, Dw<V>>();
  }
};

template <template <class> class LogOfE>
struct OtherBase {
  template <class V>
  static JC_INLINE V convert(Dw<V> x) {
    return rounded_product(x, constant<LogOfE, Dw<V>>());
  }
  template <class V>
  static JC_INLINE Dw<V> log_of_two() {
    return constant<Ln2, Dw<V>>() * constant<LogOfE, Dw<V>>();
  }
};

using Log = Logarithm<NaturalBase>;
using Log2 = Logarithm<OtherBase<Log2E>>;
using Log10 = Logarithm<OtherBase<Log10E>>;

// Budget: as for log, with 1 + x kept in two words.
// Ordinary: the squares of both parts are exact, and 1 + z is not zero.
// Worst of log1p in complex64: 0.78 at -1+3.1926984e-27j
// Worst of log1p in complex128: 0.71 at -0.4776984211869658+8.60997128824421e-309j
// Bits of log1p: cadfd6e9a8c93bc0 3bf66db41d1cb722
struct Log1p : Mirrored {
  template <class V>
  static JC_INLINE MaskOf<V> ordinary(Complex<V> z) {
    return moderate<2>(z) & !((z.re == -1) & (z.im == 0));
  }

  template <class V>
  static JC_INLINE Results<V, 2> evaluate(Complex<V> z) {
    const Complex<Dw<V>> sum{exact_sum(V(1), z.re), {z.im, 0}};
    return {{rounded(log1p_modulus(z.re, z.im)), rounded(upper_angle(sum.im, sum.re))},
            rounded(dw_reciprocal(sum))};
  }

  template <class V, class Call>
  static JC_INLINE Results<V, 2> rescaled(Complex<V> z, Call op) {
    const V x = z.re, y = z.im, size = order(z), gap = x + 1;
    const MaskOf<V> huge = size > kRange<V, 2> - 1, at_pole = gap == 0;
    const MaskOf<V> near_zero = size < -kSlight<V>;
    // Far out the 1 is slight. Near -1, a lifted y must stay slight beside 1 + x. An x that is
    // slight beside y^2 is dropped.
    const V floor = select(huge | at_pole, V(0), min(order(gap), 0)) - kSlight<V>;
    const MaskOf<V> dropped = (order(x) + kSlight<V> < 2 * min(order(y), 0)) & !huge;
    const ScaledInput<V> s({select(dropped, V(0), x), y}, select(huge, kSlight<V> - size, V(0)),
                           {-kSlight<V>, floor});
    const Complex<V> scaled_input{select(huge, s.z.re, select(dropped | near_zero, V(0), x)),
                                  s.z.im};
    const Results<V, 2> r = op(scaled_input);

    // At -2, as at 0, the real part is y^2 / 2.
    const V steps = select(at_pole & !huge, s.lift.im, -s.common);
    const V far = plus_steps(scale_far(r[0].re, select(x == -2, s.lift.im * -2, V(0))), steps,
                             constant<Ln2, Dw<V>>());
    // Near 0 it is x + y^2 / 2, plus a term in x^2 that counts only where those two cancel. Their
    // sum is then exact.
    const V re = select(near_zero, fma(x * 0.5, x, fma(y * 0.5, y, x)), far);
    // Far out, the slope's real part is proportional to 1 + x, which scaling loses. So it is
    // computed here from 1 + z.
    const auto sum = ScaledInput<V>::near_one({gap, y});
    const Complex<V> slope = select(huge, sum.odd(rounded(dw_reciprocal(sum.z)), -1),
                                    s.restored(r[1], 0, {0, negate_if(at_pole, s.lift.im)}));
    return {{re, restored_angle(r[0].im, gap, s)}, slope};
  }

  template <class V>
  static JC_INLINE Special<V> special(Complex<V> z) {
    return where(equals(z, -1), {-kInfinity, 0}) | special_logarithm(z);
  }
};

}  // namespace jaxcomplex::JC_TARGET
