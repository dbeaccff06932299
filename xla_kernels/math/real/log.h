// Half the real logarithm, and the log of a modulus, in double words.
#pragma once

#include "xla_kernels/math/arithmetic/polynomial.h"

namespace jaxcomplex::JC_TARGET {

// power + excess, where power is a power of two and -1/4 <= excess / power <= 1/2.
template <class V>
struct LogArgument {
  V power;
  Dw<V> excess;
};

// base + t, for a base of 0, or of 1 with t >= -3/4. Past t = 1/u the 1 is lost, which costs the
// logarithm 0.06u: too much for high accuracy.
template <class V>
JC_INLINE LogArgument<V> reduce_log(V base, Dw<V> t) {
  // Shrinking t keeps the power at 1 for all t in [-1/4, 1/2], where the subtraction could round.
  const V power = nearest_power_of_two(fma(t.hi, 1 - 0x1p-10, base));
  return {power, {t.hi + (base - power), t.lo}};
}

// log(2^k x) / 2 = k ln(2) / 2 + atanh(s), with s = excess / (2 power + excess).
// In standard accuracy, lo is up to 2% of hi.
template <Accuracy kAccuracy = Accuracy::kStandard, class V>
JC_SHARED_WHEN_COLD Dw<V> half_log(LogArgument<V> x, V k) {
  const V f = x.excess.hi, twice_power = x.power + x.power;
  const V reciprocal = reciprocal_for<kAccuracy>(f + twice_power);
  const V s = rounded(x.excess) * reciprocal;  // f may have cancelled
  const V residual = fnma(s, f, fnma(s, twice_power, f)) + fnma(s, x.excess.lo, x.excess.lo);
  const Dw<V> atanh =
      odd_polynomial<kAccuracy, AtanhFit, AtanhHighFit>(Dw<V>{s, residual * reciprocal});
  const Dw<V> step = half(constant<Ln2, Dw<V>>());
  const V hi = fma(k, step.hi, atanh.hi);
  return {hi, (fma(k, step.hi, -hi) + atanh.hi) + fma(k, step.lo, atanh.lo)};
}

template <Accuracy kAccuracy = Accuracy::kStandard, class V>
JC_INLINE Dw<V> half_log(LogArgument<V> x) {
  return half_log<kAccuracy>(x, exponent(x.power));
}

// Whether a double-word sum has cancelled so far below the size of its `terms` that the roundings
// in its low word would show. Points on the unit circle do this, and are too common to leave to a
// slower tier.
template <class V>
JC_INLINE MaskOf<V> has_cancelled(V sum, V terms) {
  return abs(sum) < terms * kTwoTo<8 - kPrecision<V>>;
}

// log |x + iy| for x, y >= 0, accurate also where it is near zero.
template <class V>
JC_SHARED_WHEN_COLD Dw<V> log_modulus(V x, V y) {
  const Dw<V> large = square(max(x, y)), small = square(min(x, y));
  const Dw<V> top = ordered_sum(large.hi, small.hi);  // ordered by max and min
  LogArgument<V> norm = reduce_log(V(0), plus_low(top, large.lo + small.lo));
  const MaskOf<V> cancelled = has_cancelled(norm.excess.hi, V(1)) & (norm.power == 1);
  if (any(cancelled)) {
    V terms[] = {small.lo, large.lo, top.lo, norm.excess.hi};
    norm.excess = select(cancelled, cancelling_sum(terms), norm.excess);
  }
  return half_log(norm);
}

// log |1 + x + iy|, likewise.
template <class V>
JC_SHARED_WHEN_COLD Dw<V> log1p_modulus(V x, V y) {
  // 1 + 2x + x^2 keeps a tiny x. Left of -1/2 it would cancel, and there 1 + x is exact.
  const MaskOf<V> left = x < -0.5;
  const Dw<V> xx = square(select(left, x + 1, x)), yy = square(y);
  const Dw<V> squares = exact_sum(xx.hi, yy.hi);
  const Dw<V> top = exact_sum(squares.hi, select(left, V(0), x + x));
  LogArgument<V> norm =
      reduce_log(select(left, V(0), V(1)), plus_low(top, squares.lo + (xx.lo + yy.lo)));
  const MaskOf<V> cancelled = has_cancelled(norm.excess.hi, squares.hi) & (norm.power == 1);
  if (any(cancelled)) {
    V terms[] = {xx.lo, yy.lo, squares.lo, top.lo, norm.excess.hi};
    norm.excess = select(cancelled, cancelling_sum(terms), norm.excess);
  }
  return half_log(norm);
}

}  // namespace jaxcomplex::JC_TARGET
