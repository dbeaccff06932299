// Real exp, expm1, sinh and cosh, in double words and with the power of two kept apart.
#pragma once

#include "xla_kernels/math/arithmetic/polynomial.h"
#include "xla_kernels/math/arithmetic/unbounded.h"

namespace jaxcomplex::JC_TARGET {

// Past this, exp(x) times any other factor of a kernel overflows or vanishes, so x is clamped.
// It keeps k within what `scale` takes. The far limit is for factors of any size, and `scale_far`.
template <class V>
constexpr double kFarExpLimit = kIsDouble<V> ? 3000 : 400;
template <class V>
constexpr double kExpLimit = (kIsUnbounded<V>) ? kFarExpLimit<V>
                             : (kIsDouble<V>)  ? 1400
                                               : 170;

// 2^k for a k below this is negligible beside 1, even in double words. So k is *raised* to it,
// which avoids underflow.
template <class V>
constexpr double kNegligiblePower = -2 * kPrecision<V>;

// x = k ln 2 + r, with |r| < 0.3468.
template <class V>
struct ExpArgument {
  V k;
  Dw<V> r;
};

template <class V>
JC_INLINE ExpArgument<V> reduce_exp(V x, double limit = kExpLimit<V>) {
  x = max(min(x, limit), -limit);
  const V k = round(x * word<Log2E, V>());
  return {k, nudged(fnma(k, word<Ln2, V>(), x), k, -word<Ln2, V, 1>())};
}

template <class V>
JC_INLINE ExpArgument<V> reduce_exp(Dw<V> x, double limit = kExpLimit<V>) {
  const ExpArgument<V> top = reduce_exp(x.hi, limit);
  // Ordered, unless both are under u |x|, and then the error is under u^2 |x|.
  return {top.k, ordered_sum(top.r, select(abs(x.hi) < limit, x.lo, V(0)))};
}

// exp(x) = 2^k (1 + excess).
template <class V>
struct Exponential {
  V k;
  Dw<V> excess;

  // Ordered: |excess| < 0.42.
  JC_INLINE Dw<V> fraction() const { return ordered_sum(V(1), excess); }
  // `minus_one` applies the power of two itself, so x must be too small for exp(x) to overflow.
  JC_INLINE V bounded_k() const { return max(k, kNegligiblePower<V>); }
  JC_INLINE Dw<V> minus_one() const {
    const V power = power_of_two(bounded_k());
    // Ordered: power - 1 is zero, or at least half the power in size.
    return ordered_sum(exact_sum(power, V(-1)), times_power_of_two(excess, power));
  }
};

template <Accuracy kAccuracy = Accuracy::kStandard, class X, class V = LanesOf<X>>
JC_SHARED_WHEN_COLD Exponential<V> exponential(X x, double limit = kExpLimit<V>) {
  const auto [k, r] = reduce_exp(x, limit);
  const Dw<V> top = polynomial<FitFor<kAccuracy, Expm1Fit, Expm1HighFit, V>>(r.hi) * r.hi;
  return {k, {top.hi, fma(r.lo, top.hi + 1, top.lo)}};
}

// sinh(x) and cosh(x), each over 2^(k-1).
template <class V>
struct Hyperbolic {
  V k;
  V decay;  // 4^-k, raised if negligible
  Dw<V> sinh, cosh;
};

// For x >= 0. With C = cosh r and S = sinh r the two are 2S + W and 2C - W, where
// W = (1 - 4^-k)(C - S). W is zero for small x, so nothing cancels there, and nothing is divided.
template <class X>
JC_SHARED_WHEN_COLD auto hyperbolic(X x) {
  using V = LanesOf<X>;
  using T = typename V::Element;
  const auto [k, r] = reduce_exp(x);
  const Dw<V> r2 = square(r);
  const Dw<V> s = polynomial<SinhFit<T>>(r2) * r, c = polynomial<CoshFit<T>>(r2);
  const V decay = power_of_two(max(k * -2, kNegligiblePower<V>));
  // All three are ordered: C > |S| and 2C > W. W is zero or above 1/2, and |2S| < 1.
  const Dw<V> falling = ordered_sum(c, -s);
  const Dw<V> w =
      plus_low(nudged(falling.hi, -decay, falling.hi), fnma(decay, falling.lo, falling.lo));
  return Hyperbolic<V>{k, decay, ordered_sum(w, twice(s)), ordered_sum(twice(c), -w)};
}

}  // namespace jaxcomplex::JC_TARGET
