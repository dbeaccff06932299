// Keeps subnormals out of a total op (total_op.h), since Intel's processors take some 150 cycles
// over each.
//
// Most come from products of a tiny coordinate. But that close to an axis, each part of a result is
// nearly always constant, or proportional to the coordinate. So the op runs with it *lifted* to a
// safe size, and again a step higher, which shows which parts are which. If one is neither, as at a
// pole, or has overflowed, the op runs a third time, on the operands as they are. A proportional
// term can hide a constant one, but only one that is under 2^-200 of the result's modulus.
#pragma once

#include "xla_kernels/math/op.h"

namespace jaxcomplex::JC_TARGET {

constexpr int kLiftedOrder = -450, kLiftStep = 100;

template <class V>
JC_INLINE MaskOf<V> is_liftable(Complex<V> z) {
  const V x = abs(z.re), y = abs(z.im);
  // Even when lifted, it must be slight beside the other coordinate.
  return (!zero_or_above(min(x, y), kTwoTo<kLiftedOrder>)) & (max(x, y) > 0x1p-250);
}

// The power of two that gives the smaller coordinate the order `wanted`.
template <class V>
JC_SHARED_BY_OPS V lift_to(int wanted, const Complex<V>& z) {
  return V(wanted) - order(select(abs(z.re) < abs(z.im), z.re, z.im));
}

template <class V>
JC_SHARED_BY_OPS Complex<V> lifted_to(int wanted, const Complex<V>& z) {
  const MaskOf<V> is_x = abs(z.re) < abs(z.im);
  const V lifted = scale_far(select(is_x, z.re, z.im), lift_to(wanted, z));
  return {select(is_x, lifted, z.re), select(is_x, z.im, lifted)};
}

// A result from its values at the two lifts, or NaN.
template <class V>
JC_SHARED_BY_OPS Complex<V> without_lift(const Complex<V>& low, const Complex<V>& high,
                                         const V& high_lift) {
  const auto part = [&](V at_low, V at_high) JC_INLINE_LAMBDA {
    // At the lower lift, a part may have been rounded to a subnormal.
    const MaskOf<V> is_proportional =
        abs(fma(at_low, kTwoTo<kLiftStep>, -at_high)) < kTwoTo<kLiftStep - 1074>;
    return select(at_low == at_high, at_high,
                  select(is_proportional, scale_far(at_high, -high_lift), V(kNaN)));
  };
  return declined_where(has_inf(high), Complex<V>{part(low.re, high.re), part(low.im, high.im)});
}

// The passes are a loop, so that the op is compiled only once.
template <class F, class V, class At, int... i, int... j>
JC_INLINE ResultsOf<F, V> in_passes(const Numbers<V, Indices<i...>>& given, At at, Indices<j...>) {
  constexpr int kZ = F::OperandKinds::first_complex();
  const Complex<V> z = given[kZ];
  const MaskOf<V> lifts = is_liftable(z) & F::may_lift(z);
  ResultsOf<F, V> earlier = ResultsOf<F, V>::filled(0);
  for (int pass = 0;; ++pass) {
    OperandsOf<F, V> operands = given;
    if (JC_UNLIKELY(any(lifts))) {
      const Complex<V> w = lifted_to(kLiftedOrder + (pass == 1) * kLiftStep, z);
      const MaskOf<V> is_lifted = pass < 2 ? lifts : lifts & !has_nan(earlier);
      operands = {(i == kZ ? select(is_lifted, w, z) : given[i])...};
    }
    const ResultsOf<F, V> now = at(operands);
    if (!any(lifts)) return now;
    if (pass == 0) earlier = now;
    if (pass == 1)
      earlier = {without_lift(earlier[j], now[j], lift_to(kLiftedOrder + kLiftStep, z))...};
    // Each result is chosen alone, so that a value's bits do not depend on its slopes.
    if (pass == 2 || (pass == 1 && !any(lifts & has_nan(earlier))))
      return {select(lifts & !has_nan(earlier[j]), earlier[j], now[j])...};
  }
}

// `at(operands)`, by lifting if kLifts.
template <class F, bool kLifts, class X, class At>
JC_INLINE auto by_lifting(const X& operands, At at) {
  if constexpr (kLifts) {
    return in_passes<F>(operands, at, FirstIndices<kResultCount<F>>{});
  } else {
    return at(operands);
  }
}

// For a step that only adds z to a number near 1, or squares it.
template <class V>
JC_INLINE Complex<V> unless_tiny(Complex<V> z) {
  return select(abs(z.re) + abs(z.im) < 0x1p-240, Complex<V>{0, 0}, z);
}

}  // namespace jaxcomplex::JC_TARGET
