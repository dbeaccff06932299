// A *total* op takes every element itself, in doubles, and so has no tiers. The special functions
// are total: their formulas are too long to compile once for each tier, and avoid overflow by
// keeping separate exponents.
//
// Its struct derives from Total<its symmetry>, and has, as in op.h:
//   formula(...)                                if it sets kFormulas
//   evaluate<A>(Formula<k>, with_slopes, ...)   A is V for complex64, and Dw<V> for complex128
// If its formulas are long and share most code, it sets kHasOneBody: `evaluate` takes k as an int.
// A NaN in any operand makes every result NaN, whatever `evaluate` gives.
#pragma once

#include "xla_kernels/math/arithmetic/polynomial.h"
#include "xla_kernels/math/lifting.h"

namespace jaxcomplex::JC_TARGET {

struct IsTotal {};

template <class Symmetry>
struct Total : Symmetry, IsTotal {
  static constexpr bool kHasOneBody = false, kLifts = true;

  // Where a tiny coordinate may be lifted (lifting.h).
  template <class V>
  static JC_INLINE MaskOf<V> may_lift(Complex<V>) {
    return V(0) == 0;
  }

  template <class V, class... Rest>
  static JC_INLINE MaskOf<V> ordinary(Complex<V>, Rest...) {
    return V(0) == 0;
  }
  template <class V, class... Rest>
  static JC_INLINE MaskOf<V> ordinary(V, Rest...) {
    return V(0) == 0;
  }
};

template <class F>
constexpr bool kIsTotal = std::is_base_of_v<IsTotal, F>;

// T is the precision of the arrays.
template <class F, class T, class Which, class V, int... i>
JC_INLINE ResultsOf<F, V> evaluate_total(Which formula, const Numbers<V, Indices<i...>>& x,
                                         bool with_slopes) {
  using A = std::conditional_t<sizeof(T) == sizeof(double), Dw<V>, V>;
  const OperandsOf<F, V> folded = F::template fold<F>(x);
  const auto at = [&](const OperandsOf<F, V>& operands) JC_INLINE_LAMBDA {
    return F::template evaluate<A>(formula, with_slopes, argument<F, i>(operands)...);
  };
  const ResultsOf<F, V> results = by_lifting < F, kHasTwoWords<A> && F::kLifts > (folded, at);
  return select((has_nan(x[i]) | ...), ResultsOf<F, V>::filled(kNaN),
                F::template unfold<F>(results, x));
}

}  // namespace jaxcomplex::JC_TARGET
