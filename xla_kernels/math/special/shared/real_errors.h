// The error functions on the real axis, where two fitted series and one exponential give them all.
//
// Budget: 0.5 for the last rounding, and 0.5 for the series.
#pragma once

#include "xla_kernels/math/special/shared/elementary.h"

namespace jaxcomplex::JC_TARGET {

// Within this, exp(x^2) and its reciprocal are normal.
constexpr double kRealErrorsEnd = 26;

template <class V>
JC_INLINE MaskOf<V> has_real_error_formula(V along, V across) {
  return (across == 0) & (abs(along) < kRealErrorsEnd);
}

template <class N>
struct ValueAndSlope {
  N value, slope;
};

// For x >= 0. A tiny x is raised, so that its square is no slow subnormal.
template <class A, class V>
JC_INLINE A moderate_square(V x) {
  return as<A>(square(min(max(x, 0x1p-100), kRealErrorsEnd)));
}

// exp(sign x^2).
template <class A, class V>
JC_SHARED_BY_OPS A real_gaussian(const V& x, double sign) {
  const RealWithExponent<A> exp =
      growth_by(times_power_of_two(moderate_square<A>(abs(x)), V(sign)));
  // The low word of a number near 2^-976 would be subnormal, so the caller gets it 2^64 times over.
  return times_power_of_two(exp.fraction, power_of_two(exp.k + (sign < 0 ? 64 : 0)));
}

constexpr double kGaussianUnit = 0x1p-64;

// For x >= 0. The slope has a series of its own, since 2x erfcx(x) - 2 / sqrt(pi) cancels.
template <class A, class V>
JC_SHARED_BY_OPS ValueAndSlope<A> real_erfcx(const V& x, bool with_slope) {
  const A over = reciprocal(as<A>(exact_sum(max(x, 0x1p-100), V(4))));
  const A t = normalised(times_power_of_two(over, V(-8)) + V(1));
  const A value = fit_at<ErfcxFit>(t) * over;
  return {value, with_slope ? fit_at<ErfcxSlopeFit>(t) * over * over : value};
}

// The value is dawsn(x) / x.
template <class A, class V>
JC_SHARED_BY_OPS ValueAndSlope<A> real_dawson(const V& x, bool with_slope) {
  const A xx = moderate_square<A>(abs(x)), far = xx + V(24), near = twice(xx) + V(1);
  const A over_both = reciprocal(far * near), over_near = far * over_both;
  const A t = normalised(near * over_both * V(-48) + V(1));
  A value = fit_at<DawsonFit>(t) * over_near;
  // Clenshaw's recurrence magnifies its rounding errors beside t = -1, where Taylor's series holds.
  if (const MaskOf<V> is_small = abs(x) < 0.5; kHasTwoWords<A> && any(is_small))
    value = select(is_small, series_at<DawsonSeries>(xx), value);
  return {value, with_slope ? fit_at<DawsonSlopeFit>(t) * over_near : value};
}

template <class A>
JC_INLINE A two_over_root_pi() {
  return twice(constant<OneOverRootPi, A>());
}

// a x, for x >= 0. A tiny x is lifted, so that only the result can be subnormal.
template <class A, class V>
JC_INLINE V times_any(const A& a, V x) {
  const MaskOf<V> is_tiny = x < 0x1p-400;
  return rounded(a * (x * select(is_tiny, V(0x1p200), V(1)))) * select(is_tiny, V(0x1p-200), V(1));
}

template <class V>
JC_INLINE Results<V, 2> real_results(V value, V slope, double zero = 0) {
  return {{value, zero}, {slope, 0}};
}

// erfc(x) and its slope, or with `is_complement` false, erf(x) for x >= 0.
template <class A, class V>
JC_SHARED_BY_OPS Results<V, 2> real_erfc(const V& x, bool is_complement) {
  const A gaussian = real_gaussian<A>(x, -1);
  const V slope = rounded(gaussian * two_over_root_pi<A>()) * kGaussianUnit;
  const MaskOf<V> is_small = x < (is_complement ? -kInfinity : 1);
  V value = 0;
  if (!all(is_small)) {
    const A tail = real_erfcx<A>(abs(x), false).value * gaussian;
    const V whole = (is_complement ? 2 : 1) / kGaussianUnit;
    const MaskOf<V> is_tail = x > (is_complement ? 0 : kInfinity);
    value = select(is_tail, rounded(tail), rounded(-tail + whole)) * kGaussianUnit;
  }
  if (any(is_small))
    value = select(is_small, times_any(series_at<ErfSeries>(moderate_square<A>(x)), x), value);
  return is_complement ? real_results(value, -slope, -0.0) : real_results(value, slope);
}

}  // namespace jaxcomplex::JC_TARGET
